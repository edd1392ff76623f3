// The C API: matching an old profile against the new code, and repairing it.
#include "c/handles.h"

#include "sprof/matcher.h"

#include <cstddef>

using namespace sprof;
using namespace sprof::c;

namespace {

// Moves are handed out in place.
static_assert(sizeof(sprof_move) == sizeof(Move) && offsetof(sprof_move, to) == offsetof(Move, to));

MatchOptions match_options(const sprof_match_options &given) {
  MatchOptions options{.load_candidates = !given.no_load_candidates};
  if (given.reviewed != nullptr)
    options.reviewed = given.reviewed->list;
  override_default(options.threads, given.threads);
  override_default(options.limits.max_function_locations, given.max_function_locations);
  override_default(options.limits.max_alignment_cells, given.max_alignment_cells);
  override_default(options.limits.max_parsed_name_bytes, given.max_parsed_name_bytes);
  override_default(options.limits.max_candidates, given.max_candidates);
  return options;
}

} // namespace

sprof_error *sprof_match_new(const sprof_reader *reader, const sprof_program *program,
                             sprof_match **match) {
  return sprof_match_new_with_options(reader, program, nullptr, match);
}

sprof_error *sprof_match_new_with_options(const sprof_reader *reader, const sprof_program *program,
                                          const sprof_match_options *options, sprof_match **match) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, program, match);
    sprof_match_options given = options ? *options : sprof_match_options{};
    if (given.scope > SPROF_MATCH_PROFILE)
      return invalid_argument("unknown scope " + std::to_string(given.scope));
    const Program &new_code = program->program;
    bool looks_like_module = new_code.coverage == Coverage::Part && !new_code.sampled;
    bool is_of_module =
        given.scope == SPROF_MATCH_DEFAULT ? looks_like_module : given.scope == SPROF_MATCH_MODULE;
    MatchOptions chosen = match_options(given);
    SPROF_TRY(Match found, is_of_module ? match_module(reader->reader, new_code, chosen)
                                        : sprof::match(reader->reader, new_code, chosen));
    *match = new sprof_match{std::move(found), is_of_module};
    return {};
  });
}

void sprof_match_free(sprof_match *match) { delete match; }

bool sprof_match_rename(const sprof_match *match, size_t index, sprof_rename *rename) {
  if (match == nullptr || rename == nullptr || index >= match->found.renames.size())
    return false;
  const Match &found = match->found;
  const Rename &from = found.renames[index];
  *rename = {to_c(found.old_name_of(from)), to_c(found.new_name_of(from)), from.confidence};
  return true;
}

sprof_error *sprof_match_format_renames(const sprof_match *match, sprof_bytes **text) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(match, text);
    std::string formatted = format_renames(match->found.rename_list());
    std::span<const std::byte> bytes = std::as_bytes(std::span(formatted));
    *text = new sprof_bytes{{bytes.begin(), bytes.end()}};
    return {};
  });
}

bool sprof_match_map(const sprof_match *match, size_t index, sprof_location_map *map) {
  if (match == nullptr || map == nullptr || index >= match->found.maps.size())
    return false;
  const LocationMap &from = match->found.maps[index];
  *map = {.old_name = to_c(match->found.names[from.old_name]),
          .new_name = to_c(match->found.names[from.new_name]),
          .old_checksum = from.old_checksum,
          .checksum = from.checksum,
          .moves = reinterpret_cast<const sprof_move *>(from.moves.data()),
          .move_count = from.moves.size()};
  return true;
}

sprof_error *sprof_match_account(const sprof_match *match, sprof_account *account) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(match, account);
    const SampleAccount &from = match->found.account;
    *account = {.fresh = from.fresh,
                .moved = from.moved,
                .renamed = from.renamed,
                .unplaced = from.unplaced,
                .elsewhere = from.elsewhere,
                .unchecked = from.unchecked,
                .is_other_program = match->found.is_other_program};
    return {};
  });
}

sprof_error *sprof_reader_add_renames(sprof_reader *reader, const sprof_match *match) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, match);
    match->found.add_renames_to(reader->lookup);
    return {};
  });
}

sprof_error *sprof_match_apply(const sprof_match *match, const sprof_reader *reader,
                               sprof_profile **repaired) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(match, reader, repaired);
    if (!match->is_of_module)
      return give_profile(apply_match(reader->reader, match->found), *reader, repaired);
    SPROF_TRY(Profile records, reader->reader.extract(match->found.records));
    return give_profile(apply_match(records, match->found), *reader, repaired);
  });
}
