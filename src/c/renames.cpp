// The C API: renames that a person has reviewed.
#include "c/handles.h"

#include "sprof/renames.h"

#include <algorithm>

using namespace sprof;
using namespace sprof::c;

namespace {

Result<void> give_renames(Result<RenameList> list, sprof_renames **renames) {
  SPROF_CHECK(list);
  *renames = new sprof_renames{*std::move(list)};
  return {};
}

using Pairs = std::vector<NamePair> RenameList::*;

sprof_error *add_pair(sprof_renames *renames, sprof_name old_name, sprof_name new_name, Pairs pairs,
                      Pairs opposite) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(renames, old_name, new_name);
    NamePair pair{from_c(old_name).str(), from_c(new_name).str()};
    if (std::ranges::count(renames->list.*opposite, pair) != 0)
      return invalid_argument("'" + pair.old_name + " " + pair.new_name +
                              "' cannot be both settled and forbidden");
    (renames->list.*pairs).push_back(std::move(pair));
    return {};
  });
}

Error unknown_name(std::string_view side, const std::string &name) {
  return {ErrorCode::Incompatible,
          "the reviewed renames name '" + name + "', which the " + std::string(side) + " lacks"};
}

} // namespace

sprof_error *sprof_renames_new(sprof_renames **renames) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(renames);
    return give_renames(RenameList(), renames);
  });
}

sprof_error *sprof_renames_read(const char *path, sprof_renames **renames) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(path, renames);
    return give_renames(read_renames(path), renames);
  });
}

sprof_error *sprof_renames_parse(const char *text, size_t size, sprof_renames **renames) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(renames);
    SPROF_CHECK(array_of("text", text, size));
    return give_renames(parse_renames({text, size}), renames);
  });
}

void sprof_renames_free(sprof_renames *renames) { delete renames; }

sprof_error *sprof_renames_settle(sprof_renames *renames, sprof_name old_name,
                                  sprof_name new_name) {
  return add_pair(renames, old_name, new_name, &RenameList::renames, &RenameList::forbidden);
}

sprof_error *sprof_renames_forbid(sprof_renames *renames, sprof_name old_name,
                                  sprof_name new_name) {
  return add_pair(renames, old_name, new_name, &RenameList::forbidden, &RenameList::renames);
}

sprof_error *sprof_renames_check(const sprof_renames *renames, const sprof_reader *reader,
                                 const sprof_program *program) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(renames, reader, program);
    SPROF_TRY(UnknownNames unknown,
              find_unknown_names(renames->list, reader->reader, program->program));
    if (!unknown.not_in_profile.empty())
      return unknown_name("profile", unknown.not_in_profile.front());
    // A name that one module lacks may be in another.
    if (!unknown.not_in_program.empty() && program->program.coverage == Coverage::Whole)
      return unknown_name("program", unknown.not_in_program.front());
    return {};
  });
}
