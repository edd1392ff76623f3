// Repairs within a function, through the public API.
#include "matching.h"

#include <random>

using namespace sprof;
using namespace sprof::test;

TEST_CASE("lines move without any call to go by", "[matcher]") {
  check_repair(R"(
f:130:10
 1: 10
 2: 100
 2.1: 10
 5: 10
)",
               R"(
f:0:0
 4: 0
 5: 0
 5.1: 0
 8: 0
)",
               R"(
f:130:10
 4: 10
 5: 100
 5.1: 10
 8: 10
)");
}

TEST_CASE("a new block gets no entry, and the record gets the new checksum", "[matcher]") {
  check_repair(
      R"(
f:40:10
 1: 10
 2: 10 a:10
 3: 10 b:10
 4: 10
 !CFGChecksum: 7
)",
      R"(
f:0:0
 1: 0
 2: 0 a:0
 3: 0
 4: 0 c:0
 5: 0
 6: 0 b:0
 7: 0
 !CFGChecksum: 8
)",
      R"(
f:40:10
 1: 10
 2: 10 a:10
 6: 10 b:10
 7: 10
 !CFGChecksum: 8
)");
}

TEST_CASE("the control-flow graph keeps a loop's count inside the loop", "[matcher]") {
  Program program = program_of(R"(
f:0:0
 1: 0
 2: 0
 3: 0
 4: 0
 !CFGChecksum: 8
)");
  program.functions[0].places = {{{1}, 0}, {{2}, 1}, {{3}, 2}, {{4}, 3}};
  program.functions[0].edges = {{0, 1}, {0, 2}, {1, 2}, {2, 2}, {2, 3}};
  CHECK(to_text(repair(parse(R"(
f:920:10
 1: 10
 2: 900
 3: 10
 !CFGChecksum: 7
)"),
                       program)) == to_text(parse(R"(
f:920:10
 1: 10
 3: 900
 4: 10
 !CFGChecksum: 8
)")));
}

TEST_CASE("an indirect call, an inlinee and flow-sensitive bits all move", "[matcher]") {
  check_repair(R"(
f:60:10
 1: 10 a:6 b:4
 2.513: 20
 3: g:30
  1: 10 c:10
  2: 20
)",
               R"(
f:0:0
 3: 0 ?:0
 4.1: 0
 5: 0 g:0
g:0:0
 6: 0 c:0
 7: 0
)",
               R"(
f:60:10
 3: 10 a:6 b:4
 4.513: 20
 5: g:30
  6: 10 c:10
  7: 20
)");
}

TEST_CASE("calls that changed places keep their counts", "[matcher]") {
  check_repair(R"(
f:6:1
 1: 1 a:1
 2: 2 b:2
 3: 3 c:3
)",
               R"(
f:0:0
 1: 0 c:0
 2: 0 a:0
 3: 0 b:0
)",
               R"(
f:6:1
 1: 3 c:3
 2: 1 a:1
 3: 2 b:2
)");
}

TEST_CASE("an inlinee whose call is gone joins its own record", "[matcher]") {
  check_repair(R"(
f:50:10
 1: 10 a:10
 2: g:30
  1: 30
 3: 10 b:10
)",
               R"(
f:0:0
 1: 0 a:0
 2: 0 b:0
g:0:0
 1: 0
)",
               R"(
f:20:10
 1: 10 a:10
 2: 10 b:10
g:30:30
 1: 30
)");
}

TEST_CASE("samples follow code into a new helper", "[matcher]") {
  Profile repaired = repair(parse(R"(
f:140:10
 1: 10 a:10
 2: 10 b:10
 3: 100
 4: 10 c:10
 5: 10 d:10
)"),
                            program_of(R"(
f:0:0
 1: 0 a:0
 2: 0 helper:0
 3: 0 d:0
helper:0:0
 1: 0 b:0
 2: 0
 3: 0 c:0
)"));
  CHECK(contains(to_text(repaired), " 2: helper:120\n  1: 10 b:10\n  2: 100\n  3: 10 c:10\n"));
}

TEST_CASE("contexts are renamed and moved, and one with no place stays", "[matcher]") {
  check_repair(R"(
[main]:20:1
 1: 10 bake:10
 2: 10 end:10
[main:1 @ bake]:20:10
 1: 10 mix:10
 2: 10 heat:10
[main:1 @ bake:2 @ heat]:10:10
 1: 10
[gone:1 @ heat]:5:5
 1: 5
)",
               R"(
main:0:0
 3: 0 roast:0
 4: 0 end:0
roast:0:0
 2: 0 mix:0
 3: 0 heat:0
heat:0:0
 1: 0
)",
               R"(
[main]:20:1
 3: 10 roast:10
 4: 10 end:10
[main:3 @ roast]:20:10
 2: 10 mix:10
 3: 10 heat:10
[main:3 @ roast:3 @ heat]:10:10
 1: 10
[gone:1 @ heat]:5:5
 1: 5
)");
}

TEST_CASE("a function too large to align in full still moves", "[matcher]") {
  std::mt19937 random(1);
  std::string old = "f:1:1\n";
  std::string new_text = "f:1:1\n";
  for (int line = 1; line <= 3000; line++) {
    std::string call = ": 1 g" + std::to_string(random() % 4) + ":1\n";
    old += " " + std::to_string(line) + call;
    if (line > 500)
      new_text += " " + std::to_string(line - 400) + call;
  }
  Match found = require_ok(
      match(parse(old), program_of(new_text), {.limits = {.max_alignment_cells = 1 << 16}}));
  CHECK(std::ranges::count_if(found.maps.at(0).moves, [](Move move) {
          return move.from.line == move.to.line + 400;
        }) == 2500);
}

TEST_CASE("code goes into a helper only under the checksum of a real body", "[matcher]") {
  Profile old = parse(R"(
f:60:10
 1: 10
 2: 10 a:10
 3: 10 b:10
 4: 10 c:10
 5: 10 e:10
 6: 10 d:10
 !CFGChecksum: 7
)");
  Program program = program_of(R"(
f:0:0
 1: 0
 2: 0 a:0
 3: 0 helper:0
 4: 0 d:0
 !CFGChecksum: 8
helper:0:0
 1: 0
 2: 0 b:0
 3: 0 c:0
 4: 0 e:0
 !CFGChecksum: 20
)");
  auto checksums = [&] {
    Profile repaired = repair(old, program);
    std::vector<uint64_t> all;
    for (Node node : repaired.functions()[0].nodes())
      all.push_back(node.checksum());
    return all;
  };
  CHECK(checksums() == std::vector<uint64_t>{8, 20});

  // Another module has a different static function of the same name.
  program.append(program_of("helper:0:0\n 1: 0\n !CFGChecksum: 21\n"));
  CHECK(checksums() == std::vector<uint64_t>{8});
}

TEST_CASE("offsets below zero follow a function that moved down its file", "[matcher]") {
  check_repair("main:60:10\n 1: 10\n 65530: 20 reserve:20\n 65531: 30 fill:30\n",
               "main:0:0\n 1: 0\n 65528: 0 reserve:0\n 65529: 0 fill:0\n",
               "main:60:10\n 1: 10\n 65528: 20 reserve:20\n 65529: 30 fill:30\n");
}
