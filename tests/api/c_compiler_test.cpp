// The C API gives a compiler what the C++ API gives it.
#include "api/c_handles.h"
#include "api/compiler_in_c.h"
#include "c/handles.h"
#include "sprof/slice.h"

#include <regex>

using namespace sprof;
using namespace sprof::test;

namespace {

// `far` is no part of the module, but makes all its counts cold.
const std::string kWhole = std::string(kText) + "far:900000:1\n 1: 900000\n";

// What describe_in_c() says.
Program module_in_cpp() {
  Program module;
  auto id = [&](const char *name) { return module.names.intern(name); };
  module.functions = {
      {.name = id("serve"),
       .places = {{{1, 0}, 0}, {{2, 3}, 0}},
       .calls = {{{1, 0}, id("brew_tea")}, {{2, 3}, id("tidy")}}},
      {.name = id("brew_tea"),
       .policy = SuffixPolicy::All,
       .checksum = 77,
       .optimised = true,
       .places = {{{0, 0}, 0, 0}, {{3, 0}, 0, 11}, {{4, 0}, 1, 22}, {{5, 0}, 2, 33}},
       .calls = {{{3, 0}, id("pour")}, {{4, 0}, std::nullopt}},
       .edges = {{0, 1}, {0, 2}},
       .dead_ends = {1},
       .counts = {{{3, 0}, 8}},
       .code = CodeKind::MachineCode,
       .prologue = 0}};
  module.elsewhere = {id("cold")};
  module.aliases = {{id("wait_on"), id("serve")}};
  module.address_taken = {id("pour")};
  return module;
}

Owned<sprof_program> module_in_c(uint32_t flags = 0) {
  sprof_program *module = nullptr;
  ok(sprof_program_new(flags, &module));
  ok(describe_in_c(module));
  return {module, sprof_program_free};
}

Owned<sprof_match> match_in_c(const sprof_reader *reader, const sprof_program *program,
                              const sprof_match_options &options = {}) {
  sprof_match *match = nullptr;
  ok(sprof_match_new_with_options(reader, program, &options, &match));
  return {match, sprof_match_free};
}

Owned<sprof_renames> parse_in_c(std::string_view text) {
  sprof_renames *renames = nullptr;
  ok(sprof_renames_parse(text.data(), text.size(), &renames));
  return {renames, sprof_renames_free};
}

// Frees them.
std::string take(sprof_bytes *bytes) {
  std::string text(static_cast<const char *>(sprof_bytes_data(bytes)), sprof_bytes_size(bytes));
  sprof_bytes_free(bytes);
  return text;
}

std::string encode_in_c(const sprof_profile *profile, const sprof_write_options &options = {}) {
  sprof_bytes *bytes = nullptr;
  ok(sprof_profile_encode(profile, &options, &bytes));
  return take(bytes);
}

Summary summary_in(const std::string &bytes) {
  return require_ok(summary_of(require_ok(Reader::borrow(bytes_of(bytes)))));
}

std::string_view text_of(sprof_name name) { return {name.text, name.size}; }

} // namespace

TEST_CASE("C: a description holds every member of a Program") {
  Owned<sprof_program> handle =
      module_in_c(SPROF_PROGRAM_WHOLE | SPROF_PROGRAM_PROBE_BASED | SPROF_PROGRAM_SAMPLED);
  REQUIRE(sprof_program_set_source_file(handle.get(), "f.__uniq.1", "f", "hen.c") == nullptr);
  // These stop compiling when a member is added, which the C API then needs too.
  const auto &[names, functions, elsewhere, aliases, address_taken, gcov_symbols, coverage,
               probe_based, sampled] = handle->program;
  auto members = [](const ProgramFunction &function) {
    const auto &[name, policy, checksum, optimised, places, calls, edges, dead_ends, counts, code,
                 prologue] = function;
    return std::tie(name, policy, checksum, optimised, places, calls, edges, dead_ends, counts,
                    code, prologue);
  };

  Program expected = module_in_cpp();
  REQUIRE(names.size() == expected.names.size());
  for (uint32_t id = 0; id < names.size(); id++)
    CHECK(names[NameId{id}] == expected.names[NameId{id}]);
  CHECK(std::ranges::equal(functions, expected.functions, {}, members, members));
  CHECK(elsewhere == expected.elsewhere);
  CHECK(address_taken == expected.address_taken);
  CHECK(gcov_symbols.at("f.__uniq.1").symbol == "f");
  CHECK(gcov_symbols.at("f.__uniq.1").file == "hen.c");
  REQUIRE(aliases.size() == 1);
  CHECK(aliases[0].name == expected.aliases[0].name);
  CHECK(aliases[0].function == expected.aliases[0].function);
  CHECK((coverage == Coverage::Whole && probe_based && sampled));
}

TEST_CASE("C: a slice has the bytes of the one that C++ makes") {
  bool md5 = GENERATE(false, true);
  bool repair = GENERATE(false, true);
  bool candidates = GENERATE(false, true);
  CAPTURE(md5, repair, candidates);
  Profile whole = parse(kWhole);
  whole.add_symbol("cold");
  std::string file = to_bytes(whole, {.compression = Compression::Zlib, .md5_names = md5});

  Reader reader = require_ok(Reader::borrow(bytes_of(file)));
  Program module = module_in_cpp();
  Match found = require_ok(match_module(reader, module));
  REQUIRE(found.renames.size() == 1);
  Profile expected = require_ok(repair ? repaired_slice(reader, module, found, {candidates})
                                       : slice(reader, module, {candidates}));

  sprof_match_options defaults = {};
  sprof_bytes *bytes = nullptr;
  ok(slice_in_c(file.data(), file.size(), module_in_c().get(), repair ? &defaults : nullptr,
                candidates ? 0 : SPROF_SLICE_NO_RENAME_CANDIDATES, &bytes));
  std::string sliced = take(bytes);
  CHECK(sliced == to_bytes(expected, slice_write_options()));
  CHECK(summary_in(sliced) == summary_in(file));
  bool has_old_name =
      require_ok(require_ok(Reader::borrow(bytes_of(sliced))).find("brew")).has_value();
  // LLVM looks for no renames among MD5 names.
  CHECK(has_old_name == (candidates && !repair && !md5));
}

TEST_CASE("C: matching a whole profile stores the description that C++ stores") {
  Owned<sprof_reader> reader = borrow(kWhole);
  sprof_match_options options = {};
  options.scope = SPROF_MATCH_PROFILE;
  sprof_profile *repaired = nullptr;
  ok(sprof_match_apply(match_in_c(reader.get(), module_in_c().get(), options).get(), reader.get(),
                       &repaired));
  std::string bytes = encode_in_c(repaired);
  sprof_profile_free(repaired);

  Profile old = parse(kWhole);
  Profile expected = require_ok(apply_match(old, require_ok(match(old, module_in_cpp()))));
  CHECK(expected.has_descriptions());
  CHECK(bytes == to_bytes(expected));
}

TEST_CASE("C: a repaired slice is read in memory, at its new names and locations") {
  Owned<sprof_reader> old = borrow(kWhole);
  Owned<sprof_program> module = module_in_c();
  Owned<sprof_match> match = match_in_c(old.get(), module.get());
  sprof_location_map map;
  REQUIRE(sprof_match_map(match.get(), 0, &map));
  CHECK((text_of(map.old_name) == "brew" && text_of(map.new_name) == "brew_tea"));
  REQUIRE(map.move_count == 1);
  CHECK((map.moves[0].from.line == 1 && map.moves[0].to.line == 3));
  sprof_account account;
  ok(sprof_match_account(match.get(), &account));
  CHECK((account.fresh == 900 && account.renamed == 300 && account.unplaced == 0));

  sprof_profile *slice = nullptr;
  sprof_reader *opened = nullptr;
  ok(sprof_repaired_slice(old.get(), module.get(), match.get(), 0, &slice));
  ok(sprof_reader_of_profile(slice, &opened));
  Owned<sprof_reader> reader(opened, sprof_reader_free);
  sprof_profile_free(slice);
  old.reset();

  const sprof_function *brew = nullptr;
  uint64_t count = 0;
  ok(sprof_reader_load(reader.get(), sprof_name_of("brew_tea"), &brew));
  CHECK_FALSE(sprof_function_count_at(brew, 0, {1, 0}, &count));
  REQUIRE(sprof_function_count_at(brew, 0, {3, 0}, &count));
  CHECK(count == 300);
  size_t target_count = 0;
  const sprof_target *targets = sprof_function_targets_at(brew, 0, {3, 0}, &target_count);
  REQUIRE(target_count == 1);
  CHECK(targets[0].count == 300);
  uint64_t hot = 0;
  ok(sprof_reader_thresholds(reader.get(), &hot, &count));
  CHECK(hot == 900000);
}

TEST_CASE("C: inlinees, estimates and remapped names are looked up") {
  Owned<sprof_reader> reader =
      borrow(std::string_view("_ZN1a1fEv:9:1\n 1: 4\n 2: _ZN1a1gEv:5\n  1: 5\n"));
  TempDir dir;
  ok(sprof_reader_read_remapping_file(reader.get(), dir.write("map", "name 1a 1b\n").c_str()));
  sprof_name name;
  ok(sprof_reader_canonical_name(reader.get(), sprof_name_of("_ZN1b1fEv.cold"), SPROF_SUFFIXES_ALL,
                                 &name));
  const sprof_function *function = nullptr;
  ok(sprof_reader_load(reader.get(), name, &function));
  REQUIRE(function != nullptr);

  auto inlinee = [&](uint32_t line, sprof_name callee) {
    uint32_t node = 9;
    ok(sprof_reader_find_inlinee(reader.get(), function, 0, {line, 0}, callee, &node));
    return node;
  };
  CHECK(inlinee(2, sprof_name_of("_ZN1b1gEv")) == 1);
  CHECK(inlinee(2, {nullptr, 0, sprof_guid_of(sprof_name_of("_ZN1a1gEv"))}) == 1);
  CHECK(inlinee(1, sprof_name_of("_ZN1b1gEv")) == 0);
  for (auto [node, expected] : {std::pair(0U, 4U), std::pair(1U, 5U)}) {
    uint64_t count = 0;
    ok(sprof_reader_head_estimate(reader.get(), function, node, &count));
    CHECK(count == expected);
  }
}

TEST_CASE("C: a summary is kept whatever the functions, until it is reset") {
  Owned<sprof_reader> whole = borrow(kWhole);
  sprof_summary summary;
  ok(sprof_reader_summary(whole.get(), &summary));
  sprof_profile *copy = nullptr;
  ok(sprof_profile_of_reader(borrow(kText).get(), &copy));
  Owned<sprof_profile> part(copy, sprof_profile_free);
  ok(sprof_profile_set_summary(part.get(), &summary));
  CHECK(summary_in(encode_in_c(part.get())) == summary_in(kWhole));

  sprof_write_options binary = {};
  binary.format = SPROF_FORMAT_BINARY;
  CHECK(summary_in(encode_in_c(part.get(), binary)).entries == summary_in(kWhole).entries);

  ok(sprof_profile_set_summary(part.get(), nullptr));
  sprof_bytes *plain = nullptr;
  ok(sprof_reader_encode(borrow(kText).get(), nullptr, &plain));
  CHECK(encode_in_c(part.get()) == take(plain));
}

TEST_CASE("C: reviewed renames settle and forbid pairs") {
  Owned<sprof_reader> reader = borrow(kWhole);
  Owned<sprof_program> module = module_in_c();
  auto renames_under = [&](const sprof_renames *reviewed) {
    sprof_match_options options = {};
    options.reviewed = reviewed;
    sprof_bytes *text = nullptr;
    ok(sprof_match_format_renames(match_in_c(reader.get(), module.get(), options).get(), &text));
    return take(text);
  };
  std::string proposed = renames_under(nullptr);
  CHECK(proposed.ends_with("\nbrew brew_tea\n"));
  CHECK(renames_under(parse_in_c("! brew brew_tea\r\n").get()).empty());

  TempDir dir;
  sprof_renames *read = nullptr;
  ok(sprof_renames_read(dir.write("renames.txt", proposed).c_str(), &read));
  CHECK(contains(renames_under(read), "reviewed"));
  sprof_renames_free(read);

  Owned<sprof_renames> by_hand = parse_in_c("");
  ok(sprof_renames_forbid(by_hand.get(), sprof_name_of("brew"), sprof_name_of("brew_tea")));
  ok(sprof_renames_settle(by_hand.get(), {nullptr, 0, sprof_guid_of(sprof_name_of("far"))},
                          sprof_name_of("brew_tea")));
  CHECK(renames_under(by_hand.get()).ends_with("\nfar brew_tea\n"));
  CHECK(kind_of(sprof_renames_parse("lonely", 6, &read)) == SPROF_ERROR_MALFORMED);
}

TEST_CASE("C: a mistyped reviewed name is found") {
  Owned<sprof_reader> reader = borrow(kWhole);
  auto check = [&](std::string_view text, uint32_t flags) {
    return sprof_renames_check(parse_in_c(text).get(), reader.get(), module_in_c(flags).get());
  };
  ok(check("brew brew_tea", SPROF_PROGRAM_WHOLE));
  ok(check("brew in_another_module", 0));
  CHECK(kind_of(check("brew brew_tae", SPROF_PROGRAM_WHOLE)) == SPROF_ERROR_INCOMPATIBLE);
  CHECK(kind_of(check("berw brew_tea", 0)) == SPROF_ERROR_INCOMPATIBLE);
}

TEST_CASE("C: a match takes limits, and a newer profile for its program") {
  Owned<sprof_reader> reader = borrow(kWhole);
  sprof_match_options options = {};
  options.max_function_locations = 1;
  sprof_match *none = nullptr;
  CHECK(kind_of(sprof_match_new_with_options(reader.get(), module_in_c().get(), &options, &none)) ==
        SPROF_ERROR_LIMIT_EXCEEDED);

  std::string newer = std::regex_replace(kWhole, std::regex("brew"), "brew_tea");
  sprof_program *program = nullptr;
  ok(sprof_program_of_reader(borrow(newer).get(), &program));
  Owned<sprof_match> found = match_in_c(reader.get(), program);
  sprof_program_free(program);
  sprof_profile *repaired = nullptr;
  ok(sprof_match_apply(found.get(), reader.get(), &repaired));
  Profile old = parse(kWhole);
  Match expected = require_ok(match(old, require_ok(describe_profile(parse(newer)))));
  CHECK(encode_in_c(repaired) == to_bytes(require_ok(apply_match(old, expected))));
  sprof_profile_free(repaired);
}

TEST_CASE("C: every call refuses NULL and numbers out of range") {
  Run checked = run({build_path("bin/c-arguments")});
  CAPTURE(checked.out);
  CHECK(checked.status == 0);

  std::string header = read_file(source_path("include/sprof/sprof.h"));
  std::string checks = read_file(source_path("tests/api/programs/c_arguments.c"));
  std::regex call(R"(sprof_\w+\()");
  for (std::sregex_iterator it(header.begin(), header.end(), call), end; it != end; ++it) {
    CAPTURE(it->str());
    CHECK(contains(checks, it->str()));
  }
}
