// What a Match says, and that its parts agree.
#include "matching.h"

using namespace sprof;
using namespace sprof::test;

namespace {

/// The sentences about `query`, a line each.
std::string explanation(std::string_view old, std::string_view new_text, const std::string &query,
                        RenameList reviewed = {}) {
  MatchOptions options = {.reviewed = std::move(reviewed), .explain = {query}};
  Match found = require_ok(match(parse(old), program_of(new_text), options));
  std::string text;
  for (const std::string &line : found.explanations.at(0).lines)
    text += line + "\n";
  return text;
}

} // namespace

TEST_CASE("the account, the losses and the explanations say what happened", "[matcher]") {
  Match found = require_ok(match(parse(std::string(kOld) + R"(
gone:7:1
 1: 7
slid:9:1
 1: 4 a:4
 2: 5
)"),
                                 program_of(std::string(kRenamed) + "slid:0:0\n 5: 0 a:0\n 6: 0\n"),
                                 {.explain = {"roast", "gone", "nobody"}}));
  CHECK(std::tuple(found.account.fresh, found.account.moved, found.account.renamed,
                   found.account.unplaced) == std::tuple(100, 9, 300, 7));
  REQUIRE(found.losses.size() == 1);
  CHECK(found.names[found.losses[0].old_name].text() == "gone");
  CHECK(contains(found.explanations.at(0).lines.at(0), "'bake' is now 'roast'"));
  CHECK(contains(found.explanations.at(1).lines.at(0), "was not matched"));
  CHECK(contains(found.explanations.at(2).lines.at(0), "Neither"));
}

TEST_CASE("an explanation names the rivals, and why each lost", "[matcher]") {
  auto explain = [](const std::string &query) {
    return explanation(kOld, kRenamed, query, require_ok(parse_renames("! bake roast")));
  };
  CHECK(contains(explain("bake"), "Not 'roast' (score"));
  CHECK(contains(explain("roast"), "'roast' has no samples and was given none.\nNot 'bake'"));
  CHECK(contains(explain("roast"), "the pair is forbidden"));
  CHECK(contains(explain("mix"), "'mix' keeps its name.\nIts body is not described"));
}

TEST_CASE("the symbol list and kept names follow a rename", "[matcher]") {
  Profile old = parse(kOld);
  old.add_symbol("bake");
  old.add_symbol("never_sampled");
  old.keep_name("bake");
  Profile repaired = repair(old, program_of(kRenamed));
  CHECK(require_ok(repaired.symbols()) == std::vector<Name>{"never_sampled", "roast"});
  CHECK(repaired.names()[repaired.kept_names()[0]] == Name("roast"));
}

TEST_CASE("a repair is the same at any thread count", "[matcher]") {
  Reader old = require_ok(Reader::open(source_path("tests/data/recorded/lua-5.3-probes.prof")));
  Program newer = require_ok(describe_profile(
      require_ok(Reader::open(source_path("tests/data/recorded/lua-5.4-probes.prof")))));
  Match found = require_ok(match(old, newer, {.threads = 4}));
  CHECK(to_text(require_ok(apply_match(old, found, 4))) == to_text(repair(old, newer)));
}

TEST_CASE("a program that cannot be matched is refused by name", "[matcher]") {
  CHECK(contains(
      require_error(match(parse("f:1:1\n 1: 1\n !CFGChecksum: 1\n"), program_of(kOld))).what,
      "-fpseudo-probe-for-profiling"));
  CHECK(contains(
      require_error(match(parse(kOld), program_of(kOld), {.limits = {.max_function_locations = 2}}))
          .what,
      "max_function_locations"));
  Program program = program_of(kOld);
  program.functions[0].name = NameId{99};
  CHECK(require_error(match(parse(kOld), program)).code == ErrorCode::InvalidArgument);
}

TEST_CASE("a piece is explained as it was decided", "[matcher]") {
  std::string old = std::string(kOld) + "bake.cold:5:0\n 9: 5\nmain.cold.2:5:0\n 1: 5\n";
  std::string followed = "'bake.cold' is now 'roast.cold', because it is a piece of 'bake'.\n";
  CHECK(explanation(old, kRenamed, "bake.cold") == followed);
  CHECK(explanation(old, kRenamed, "roast.cold") == followed);
  CHECK(contains(explanation(old, kRenamed, "main.cold.2"), "'main.cold.2' keeps its name"));
}

TEST_CASE("code that went into a helper is not explained as gone", "[matcher]") {
  std::string_view old = R"(
f:140:10
 1: 10 a:10
 2: 10 b:10
 3: 100
 4: 10 c:10
 5: 10 d:10
)";
  std::string_view new_text = R"(
f:0:0
 1: 0 a:0
 2: 0 helper:0
 3: 0 d:0
helper:0:0
 1: 0 b:0
 2: 0
 3: 0 c:0
)";
  std::string right = "'f' keeps its name.\n"
                      "Its body changed. Of 5 locations, 1 moved and 0 are gone.\n"
                      "3 went into the new helper 'helper'.\n";
  CHECK(explanation(old, new_text, "f") == right);
  CHECK(explanation(old, new_text, "helper") == right);
}

TEST_CASE("a template is explained by its name without arguments", "[matcher]") {
  std::string_view text = "_ZN2ns1fIiEEvv:1:1\n 1: 1\n_ZN2ns1fIcEEvv:1:1\n 1: 1\n";
  std::string both = explanation(text, text, "ns::f");
  CHECK(contains(both, "'_ZN2ns1fIiEEvv' keeps its name"));
  CHECK(contains(both, "'_ZN2ns1fIcEEvv' keeps its name"));
}

TEST_CASE("the explanations of real profiles agree with the renames and the maps", "[matcher]") {
  Reader old = require_ok(Reader::open(source_path("tests/data/recorded/lua-5.3.prof")));
  Program newer = require_ok(
      describe_profile(require_ok(Reader::open(source_path("tests/data/recorded/lua-5.4.prof")))));
  MatchOptions options;
  for (uint32_t id = 0; id < old.names().size(); id++)
    options.explain.push_back(old.names()[NameId{id}].str());
  Match found = require_ok(match(old, newer, options));

  std::set<std::string> renamed;
  std::set<std::string> changed;
  for (const Rename &rename : found.renames)
    renamed.insert(found.names[rename.old_name].str());
  for (const LocationMap &map : found.maps)
    changed.insert(found.names[map.old_name].str());
  REQUIRE_FALSE(renamed.empty());
  REQUIRE_FALSE(changed.empty());
  for (const Explanation &one : found.explanations) {
    CAPTURE(one.lines);
    CHECK(contains(one.lines.at(0), "' is now '") == renamed.contains(one.query));
    CHECK(contains(one.lines.at(1), "Its body changed") == changed.contains(one.query));
  }
}
