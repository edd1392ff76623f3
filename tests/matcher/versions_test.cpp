// Profiles that hold recordings of several builds, and programs with several bodies of one name.
#include "matching.h"

#include "sprof/merge.h"
#include "sprof/slice.h"

using namespace sprof;
using namespace sprof::test;

namespace {

Profile sum_of(const std::vector<std::string> &texts) {
  Merger merger;
  for (const std::string &text : texts)
    require_ok(merger.add(parse(text)));
  return std::move(merger).finish().profile;
}

// Each release puts one more block before the calls, so no two number them alike.
const std::string kFirst = R"(
f:300:100
 1: 100
 2: 100 a:100
 3: 100 b:100
 !CFGChecksum: 1
)";
const std::string kSecond = R"(
f:30:10
 1: 10
 3: 10 a:10
 4: 10 b:10
 !CFGChecksum: 2
)";
const std::string kThird = R"(
f:3:1
 1: 1
 4: 1 a:1
 5: 1 b:1
 !CFGChecksum: 3
)";
const std::string kThirdCode = R"(
f:0:0
 1: 0
 2: 0
 3: 0
 4: 0 a:0
 5: 0 b:0
 !CFGChecksum: 3
)";
const std::string kAllThree =
    "f:333:111\n 1: 111\n 4: 111 a:111\n 5: 111 b:111\n !CFGChecksum: 3\n";

} // namespace

TEST_CASE("every version is carried onto the new code by a map of its own", "[matcher]") {
  Profile total = sum_of({kFirst, kSecond, kThird});
  Program program = program_of(kThirdCode);
  Match found = require_ok(match(total, program));
  CHECK(std::tuple(found.account.fresh, found.account.moved, found.account.total()) ==
        std::tuple(113, 220, 333));
  Profile repaired = require_ok(apply_match(total, found));
  CHECK(to_text(repaired) == kAllThree);
  CHECK_FALSE(repaired.has_versions());

  std::string bytes = to_bytes(total);
  Reader reader = open_bytes(bytes);
  CHECK(to_text(repair(reader, program, {.threads = 3})) == kAllThree);
  Match of_module = require_ok(match_module(reader, program));
  CHECK(of_module.account.total() == 333);
  CHECK(to_text(require_ok(repaired_slice(reader, program, of_module))) == kAllThree);
}

TEST_CASE("the versions of an inlinee are repaired apart", "[matcher]") {
  Profile total = sum_of({R"(
main:200:1
 1: f:200
  1: 100
  2: 100 a:100
  !CFGChecksum: 1
 !CFGChecksum: 9
)",
                          R"(
main:20:1
 1: f:20
  1: 10
  3: 10 a:10
  !CFGChecksum: 2
 !CFGChecksum: 9
)"});
  Program program = program_of("main:0:0\n 1: 0 f:0\n !CFGChecksum: 9\n" + kThirdCode);
  CHECK(to_text(repair(total, program)) == to_text(parse(R"(
main:220:2
 1: f:220
  1: 110
  4: 110 a:110
  !CFGChecksum: 3
 !CFGChecksum: 9
)")));
}

TEST_CASE("a rename takes all versions along, and is listed once", "[matcher]") {
  std::string caller = "main:1:1\n 1: 1 f:1\n !CFGChecksum: 9\n";
  Profile total = sum_of({caller + kFirst, kSecond});
  Program program = program_of("main:0:0\n 1: 0 g:0\n !CFGChecksum: 9\ng" + kThirdCode.substr(2));
  Match found = require_ok(match(total, program, {.explain = {"f"}}));
  REQUIRE(found.renames.size() == 1);
  CHECK(found.renames[0].samples == 330);
  CHECK(contains(to_text(require_ok(apply_match(total, found))),
                 "g:330:110\n 1: 110\n 4: 110 a:110\n 5: 110 b:110\n"));
  CHECK(contains(found.explanations.at(0).lines.at(2), "checksum 2 goes to 'g' too"));
}

TEST_CASE("a callee that only a lighter version calls joins its successor", "[matcher]") {
  auto release = [](const std::string &callee, int count, int checksum) {
    std::string n = std::to_string(count);
    return "main:" + n + ":1\n 1: " + n + " " + callee + ":" + n +
           "\n !CFGChecksum: " + std::to_string(checksum) + "\n" + callee + ":" + n + ":" + n +
           "\n 1: " + n + " mix:" + n + "\n 2: 0 heat:0\n 3: 0 cool:0\n !CFGChecksum: 5\n";
  };
  Profile total = sum_of({release("bake", 10, 1), release("roast", 100, 2)});
  CHECK(contains(to_text(repair(total, program_of(release("roast", 0, 2)))), "roast:110:110\n"));
}

TEST_CASE("a total that has a function under both its names follows the rename", "[matcher]") {
  // `main` keeps its checksum, so it has both targets at one probe.
  auto release = [](const std::string &name) {
    return "main:10:1\n 1: 10 " + name + ":10\n !CFGChecksum: 9\n" + name +
           ":30:10\n 1: 10 mix:10\n 2: 10 heat:10\n 3: 10\n !CFGChecksum: 5\n";
  };
  // As like `gone` as can be, but it has been there all along.
  auto twin = [](const std::string &name) {
    return name + ":30:10\n 1: 10 cut:10\n 2: 10 fold:10\n 3: 10 glue:10\n !CFGChecksum: 6\n";
  };
  // With or without versions of `f`.
  std::string older_f = GENERATE(kFirst, kThird);
  Profile total = sum_of({release("bake") + older_f + twin("gone") + twin("stays"),
                          release("roast") + kThird + twin("stays")});
  Program program = program_of(release("roast") + kThirdCode + twin("stays"));
  CHECK(renames_of(require_ok(match(total, program))) == Renames{"bake roast"});
  CHECK(contains(to_text(repair(total, program)), "roast:60:20\n"));
  // One module does not show that `bake` is gone until its record is loaded.
  std::string bytes = to_bytes(total);
  if (total.has_versions())
    CHECK(renames_of(require_ok(match_module(open_bytes(bytes), program))) ==
          Renames{"bake roast"});
}

TEST_CASE("a context's frame moves with the version that made the call", "[matcher]") {
  // Probe 3 is the call of `b` in the first release, and that of `a` in the second.
  auto contexts = [](const std::string &root, int a, int b, const std::string &count) {
    std::string leaf = ":" + count + ":0\n 1: " + count + "\n !CFGChecksum: 7\n";
    return "[f]" + root.substr(2) + "[f:" + std::to_string(a) + " @ a]" + leaf +
           "[f:" + std::to_string(b) + " @ b]" + leaf;
  };
  Profile total = sum_of({contexts(kFirst, 2, 3, "100"), contexts(kSecond, 3, 4, "10")});
  std::string repaired = to_text(repair(total, program_of(kThirdCode)));
  CHECK(contains(repaired, "[f:4 @ a]:110"));
  CHECK(contains(repaired, "[f:5 @ b]:110"));
}

TEST_CASE("a function with several bodies is fresh only if it fits one", "[matcher]") {
  auto two_bodies = [](const std::string &first, const std::string &second) {
    Program program = program_of(first);
    program.append(program_of(second));
    return program;
  };
  auto check = [](const std::string &old, const Program &program, bool fits) {
    CAPTURE(old);
    Match found = require_ok(match(parse(old), program));
    CHECK(found.account.stale_percent() == (fits ? 0 : 100));
    CHECK((fits ? found.losses.empty() : found.losses.at(0).cause == Loss::Cause::FitsNoBody));
    CHECK(to_text(repair(parse(old), program)) == to_text(parse(old)));
  };
  Program probes = two_bodies(kSecond, kThirdCode);
  check(kSecond, probes, true);
  check(kThird, probes, true);
  check(kFirst, probes, false);

  std::string left = "f:20:10\n 1: 10 a:10\n 2: 10 b:10\n";
  std::string right = "f:20:10\n 7: 10 c:10\n 8: 10 d:10\n";
  Program lines = two_bodies(left, right);
  check(left, lines, true);
  check(right, lines, true);
  check(left + right, lines, false);
}

TEST_CASE("a line profile that sums two builds is not fresh, and is left as it is", "[matcher]") {
  std::string monday = "f:30:10\n 1: 10 fill:10\n 2: 10\n 4: 10 drain:10\n";
  std::string tuesday = "f:30:10\n 3: 10 fill:10\n 4: 10\n 6: 10 drain:10\n";
  Profile sum = sum_of({monday, tuesday});
  Match found = require_ok(match(sum, program_of(tuesday)));
  CHECK(found.account.fresh == 0);
  CHECK(found.losses.at(0).cause == Loss::Cause::MisplacedCalls);
  CHECK(to_text(require_ok(apply_match(sum, found))) == to_text(sum));

  Program newer = require_ok(describe_profile(parse(tuesday)));
  CHECK(require_ok(match(sum, newer)).account.stale_percent() == 100);
  // One repeated callee may just as well be a call that the newer recording missed.
  Profile one_more = sum_of({tuesday, "f:10:10\n 1: 10 fill:10\n"});
  CHECK(require_ok(match(one_more, newer)).account.compared() == 0);
}

TEST_CASE("a call on a line that no longer has one is not fresh", "[matcher]") {
  Program program = program_of("f:0:0\n 1: 0\n 2: 0\n 3: 0 read:0\n");
  Profile old = parse("f:30:10\n 1: 10 audit:10\n 2: 10\n 3: 10 read:10\n");
  CHECK(require_ok(match(old, program)).account.stale_percent() == 100);
}

TEST_CASE("a library's function that no sampled call leads to is unchecked", "[matcher]") {
  Match found = require_ok(match(parse(R"(
work:1000:10
 1: 1000 lib_start:1
lib_start:1:1
 1: 1
lib_thread:9000:1
 1: 9000
)"),
                                 program_of("work:0:0\n 1: 0 lib_start:0\n")));
  CHECK(found.account.unchecked == 9001);
  CHECK_FALSE(found.is_other_program);
}

TEST_CASE("calls that the optimiser made up or moved leave a function fresh", "[matcher]") {
  Program program = program_of("f:0:0\n 1: 0 open:0\n 2: 0\n 3: 0 read:0\n 4: 0\n");
  for (const char *old : {"f:30:10\n 1: 10 open:10\n 2: 10 memcpy:10\n 3: 10 read:10\n",
                          "f:30:10\n 1: 10 open:10\n 2: 10 read:10\n 4: 10\n"})
    CHECK(require_ok(match(parse(old), program)).account.stale_percent() == 0);
}

TEST_CASE("what was not compared is counted as unchecked", "[matcher]") {
  Match found = require_ok(match(parse(R"(
main:100:1
 1: 100 qsort:1
main.cold:20:0
 9: 20
qsort:3:1
 1: 3
)"),
                                 program_of("main:0:0\n 1: 0 qsort:0\n")));
  CHECK(std::tuple(found.account.compared(), found.account.unchecked, found.account.elsewhere) ==
        std::tuple(100, 23, 3));
}

TEST_CASE("another program is told from an edited one and from a part", "[matcher]") {
  std::string server = R"(
main:20:1
 1: 10 listen:10
 2: 10 serve:10
serve:900:10
 1: 900 parse:10
)";
  auto is_other = [&](const std::string &code, Coverage coverage) {
    return require_ok(match(parse(server), program_of(code, coverage))).is_other_program;
  };
  std::string tool = "main:0:0\n 1: 0 puts:0\n";
  CHECK(is_other(tool, Coverage::Whole));
  CHECK(is_other(tool, Coverage::Part));
  CHECK(is_other(tool + "serve:0:0\n 1: 0 pour:0\n", Coverage::Whole));
  CHECK(is_other("helper:0:0\n 1: 0\n", Coverage::Part));
  CHECK_FALSE(is_other(tool + "serve:0:0\n 5: 0 parse:0\n", Coverage::Whole));
  CHECK_FALSE(is_other("main:0:0\n 1: 0 listen:0\n 2: 0 serve:0\n", Coverage::Whole));
  CHECK_FALSE(is_other("helper:0:0\n 1: 0 serve:0\n", Coverage::Part));

  // One of three callees is taken to be `puts` now, which does not make the two mains the same.
  Profile hot_main = parse(R"(
main:36002:1
 1: 1
 2: 1 listen_on:1
 3: 9000
 4: 9000 accept_one:9000
 5: 9000 serve:9000
 6: 9000
 !CFGChecksum: 5
serve:18000:9000
 1: 9000
 2: 9000
 !CFGChecksum: 7
)");
  Program puts = program_of("main:0:0\n 1: 0\n 2: 0 puts:0\n !CFGChecksum: 6\n");
  CHECK(require_ok(match(hot_main, puts)).is_other_program);

  // All the samples are in a function that has been renamed.
  Match renamed = require_ok(match(parse(kOld), program_of(kRenamed)));
  CHECK_FALSE(renamed.is_other_program);
  MatchOptions reviewed = {.reviewed = require_ok(parse_renames("serve puts"))};
  CHECK_FALSE(require_ok(match(parse(server), program_of(tool), reviewed)).is_other_program);
}
