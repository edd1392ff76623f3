// Which names and records a slice takes for a module.
#include "sprof/slice.h"
#include "support/testing.h"

namespace sprof::test {
namespace {

// main() calls "feed", which the module has since renamed, and "water", which it lacks.
constexpr std::string_view kProfile = R"(main:30:1
 1: 10 feed:10
 2: 20 water:20
feed:10:10
 1: 10
water:20:20
 1: 20
unrelated:5:5
 1: 5
)";

Program renamed_module() {
  Program module;
  NameId main = module.names.intern("main");
  NameId nourish = module.names.intern("nourish");
  module.functions = {{.name = main, .places = {{{1, 0}}}, .calls = {{{1, 0}, nourish}}},
                      {.name = nourish, .places = {{{1, 0}}}}};
  return module;
}

Match match_with_rename(const Reader &reader, const Program &module) {
  MatchOptions options;
  options.reviewed.renames = {{"feed", "nourish"}};
  Match found = require_ok(match_module(reader, module, options));
  REQUIRE(found.renames.size() == 1);
  return found;
}

} // namespace

TEST_CASE("a slice has the records of every spelling of the module's names", "[slice]") {
  Reader reader = require_ok(Reader::borrow(bytes_of(kProfile)));
  Program module;
  module.elsewhere = {module.names.intern("feed.llvm.7"), module.names.intern("water.cold")};
  Profile part = require_ok(slice(reader, module));
  CHECK(part.function_count() == 2);
  CHECK(part.find(Name("feed")));
  CHECK(part.find(Name("water")));
}

TEST_CASE("a slice refuses a program with a name id that its table lacks", "[slice]") {
  Reader reader = require_ok(Reader::borrow(bytes_of(kProfile)));
  Program module = renamed_module();
  Match found = match_with_rename(reader, module);
  constexpr NameId kUnknown{1'000'000'000};
  SECTION("as a function") { module.functions[0].name = kUnknown; }
  SECTION("as a callee") { module.functions[0].calls[0].callee = kUnknown; }
  SECTION("as a declaration") { module.elsewhere = {kUnknown}; }
  CHECK(require_error(slice(reader, module)).code == ErrorCode::InvalidArgument);
  CHECK(require_error(repaired_slice(reader, module, found)).code == ErrorCode::InvalidArgument);
}

TEST_CASE("a repaired slice has LLVM's rename candidates if it is asked to", "[slice]") {
  Reader reader = require_ok(Reader::borrow(bytes_of(kProfile)));
  Program module = renamed_module();
  Match found = match_with_rename(reader, module);
  bool wanted = GENERATE(false, true);
  Profile part = require_ok(repaired_slice(reader, module, found, {.rename_candidates = wanted}));
  CHECK(part.find(Name("water")).has_value() == wanted);
  CHECK(contains(to_text(part), "nourish:10:10\n"));
  CHECK_FALSE(part.find(Name("feed")));
  CHECK_FALSE(part.find(Name("unrelated")));
}

TEST_CASE("a slice has only those contexts of a rename candidate that LLVM can notice", "[slice]") {
  Reader reader = require_ok(Reader::borrow(bytes_of(R"([main]:30:1
 1: 10 feed:10
[feed]:10:10
 1: 10
[feed:1 @ chew]:5:5
 1: 5
[farm:1 @ feed]:4:4
 1: 4
[barn:1 @ feed]:3:3
 1: 3
[barn:1 @ feed:2 @ main]:2:2
 1: 2
)")));
  std::string part = to_text(require_ok(slice(reader, renamed_module())));
  CHECK(contains(part, "[feed]"));
  CHECK(contains(part, "[barn:1 @ feed]"));
  CHECK_FALSE(contains(part, "farm"));
  CHECK_FALSE(contains(part, "chew"));
}

} // namespace sprof::test
