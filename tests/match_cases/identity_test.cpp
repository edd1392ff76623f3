// The cases in tests/data/cases in which a name misleads.
#include "../matcher/matching.h"
#include "sprof/ir.h"

using namespace sprof;
using namespace sprof::test;

namespace {

Reader open_file(const std::string &path) { return require_ok(Reader::open(source_path(path))); }

void check_unchanged_both_ways(const Reader &one, const Reader &other) {
  for (auto [older, newer] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    Match found = require_ok(match(*older, require_ok(describe_profile(*newer))));
    CHECK(found.renames.empty());
    CHECK(found.maps.empty());
    CHECK(found.account.unplaced == 0);
    CHECK_FALSE(found.is_other_program);
  }
}

} // namespace

TEST_CASE("a recorded body follows its code behind a wrapper", "[matcher]") {
  std::string folder = "tests/data/cases/body-behind-wrapper/";
  Reader old = open_file(folder + "old.prof");
  Program program =
      require_ok(ir::read_program({{source_path(folder + "new.ll")}}, old.traits())).program;
  std::string repaired = to_text(repair(old, program));
  CHECK(contains(repaired, " 3: 691 store:688\n"));
  CHECK(contains(repaired, "store:158940:688\n 2: 648\n"));
  CHECK(contains(repaired, "\n  0: 648\n  2.1: 5604\n  2.2: 5604\n  3: 5574 mix:5574\n"));
  CHECK(to_text(repair(parse(repaired), program)) == repaired);
}

TEST_CASE("recordings of one binary under different workloads stay as they are", "[matcher]") {
  std::string folder = "tests/data/cases/other-workload-rename/";
  check_unchanged_both_ways(open_file(folder + "gzip-run.prof"),
                            open_file(folder + "zstd-run.prof"));
  for (std::string mode : {"line", "probe"})
    check_unchanged_both_ways(open_file(folder + "coroutines." + mode + ".prof"),
                              open_file("bench/stale/lua/fresh." + mode + ".prof"));
}

TEST_CASE("statics that shared a record each get their own lines and calls", "[matcher]") {
  std::string folder = source_path("tests/data/cases/split-statics/");
  Reader old = require_ok(Reader::open(folder + "old.prof"));
  Program program =
      require_ok(ir::read_program({{folder + "a.ll", folder + "b.ll"}}, old.traits())).program;
  CHECK(require_ok(match(old, program)).account.unplaced == 0);
  std::string repaired = to_text(repair(old, program));
  CHECK(contains(repaired, "\n 5: 2390 fold:2384\n"));
  CHECK(repaired.find(" mix:") == repaired.rfind(" mix:"));
  CHECK(to_text(repair(parse(repaired), program)) == repaired);
}
