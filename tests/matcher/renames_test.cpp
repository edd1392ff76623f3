// Which functions are paired, through the public API.
#include "matching.h"

using namespace sprof;
using namespace sprof::test;

namespace {

Renames renames(std::string_view old, std::string_view new_text,
                Coverage coverage = Coverage::Whole, const MatchOptions &options = {}) {
  return renames_of(require_ok(match(parse(old), program_of(new_text, coverage), options)));
}

} // namespace

TEST_CASE("two claimants split a record by their callers' weight, and two records add up",
          "[matcher]") {
  check_repair(
      R"(
main:100:1
 1: 75 work:75
 2: 25 work:25
work:200:100
 1: 100 a:100
 2: 100 b:100
)",
      R"(
main:0:0
 1: 0 left:0
 2: 0 right:0
left:0:0
 1: 0 a:0
 2: 0 b:0
right:0:0
 1: 0 a:0
 2: 0 b:0
)",
      R"(
main:100:1
 1: 75 left:75
 2: 25 right:25
left:150:75
 1: 75 a:75
 2: 75 b:75
right:50:25
 1: 25 a:25
 2: 25 b:25
)");
  check_repair(
      R"(
main:100:1
 1: 75 left:75
 2: 25 right:25
left:150:75
 1: 75 a:75
 2: 75 b:75
right:50:25
 1: 25 a:25
 2: 25 b:25
)",
      R"(
main:0:0
 1: 0 work:0
 2: 0 work:0
work:0:0
 1: 0 a:0
 2: 0 b:0
)",
      R"(
main:100:1
 1: 75 work:75
 2: 25 work:25
work:200:100
 1: 100 a:100
 2: 100 b:100
)");
}

TEST_CASE("no evidence means no match", "[matcher]") {
  CHECK(renames("alpha:10:1\n 1: 10\n", "omega:0:0\n 1: 0\n").empty());
  CHECK(renames(kOld,
                R"(
main:0:0
 1: 0 sing:0
sing:0:0
 7: 0 hum:0
 9: 0
other:0:0
 1: 0 mix:0
 2: 0 heat:0
 3: 0 main:0
)",
                Coverage::Part)
            .empty());
}

TEST_CASE("a record that may live elsewhere is not given to its twin", "[matcher]") {
  std::string_view old = R"(
bake:300:100
 1: 100 mix:100
 2: 100 heat:100
 3: 100 cool:100
)";
  std::string_view twin = R"(
roast:0:0
 1: 0 mix:0
 2: 0 heat:0
 3: 0 cool:0
)";
  CHECK(renames(old, twin) == Renames{"bake roast"});
  CHECK(renames(old, twin, Coverage::Part).empty());
  Program program = program_of(twin);
  program.elsewhere.push_back(program.names.intern("bake"));
  Match found = require_ok(match(parse(old), program));
  CHECK(found.renames.empty());
  CHECK(found.account.fresh == 300);
}

TEST_CASE("a rule learnt from sure matches reaches functions with no other evidence", "[matcher]") {
  auto [old_lead, old_end, new_lead, new_end, from] =
      GENERATE(table<std::string, std::string, std::string, std::string, std::string>(
          {{"_ZN2v13", "Ev", "_ZN2v23", "Ev", "v1"},
           {"_ZN1SIiE3", "Ev", "_ZN1SIivE3", "Ev", "S"},
           {"_ZN1n3", "Ev", "_ZN1n2v23", "Ev", ""},
           {"old_", "", "new_", "", "old*"},
           {"__dl__Z3", "v", "_Z3", "v", "__dl_*"},
           {"_ZL3", "v.__uniq.11", "_ZL3", "v.__uniq.22", ".__uniq.11"},
           {"_ZN1c3", "17h0123456789abcdefE", "_RNvCs1a_1c3", "", "Rust's legacy mangling"}}));
  CAPTURE(old_lead);
  auto text = [](const std::string &lead, const std::string &end) {
    std::string bodies = lead + "far" + end + ":1:1\n 1: 1\n";
    for (std::string name : {"one", "two", "six"}) {
      bodies += lead + name + end + ":3:1\n 1: 1 " + name + "_a:1\n 2: 1 " + name + "_b:1\n";
      bodies += "use_" + name + ":1:1\n 1: 1 " + lead + name + end + ":1\n";
    }
    return bodies;
  };
  Match found = require_ok(
      match(parse(text(old_lead, old_end)), program_of(text(new_lead, new_end), Coverage::Part)));
  CHECK(renames_of(found).contains(old_lead + "far" + old_end + " " + new_lead + "far" + new_end));
  REQUIRE_FALSE(found.rules.empty());
  CHECK(found.rules[0].from == from);
}

TEST_CASE("suffixes stay with their owners", "[matcher]") {
  std::string old = std::string(kOld) + R"(
bake.cold:5:0
 9: 5
main.cold.2:5:0
 1: 5
)";
  CHECK(renames(old, kRenamed) == Renames{"bake roast", "bake.cold roast.cold"});
  CHECK(renames(kOld,
                R"(
main:0:0
 1: 0 roast.llvm.7:0
roast.llvm.7:0:0
 1: 0 mix:0
 2: 0 heat:0
)") == Renames{"bake roast"});
  CHECK(renames(kOld, R"(
main:0:0
 1: 0 x.resume:0
x.resume:0:0
 1: 0 mix:0
 2: 0 heat:0
)")
            .empty());
}

TEST_CASE("a call to a static function does not stand for its global namesake", "[matcher]") {
  CHECK(renames(R"(
main:9:1
 1: 5 scan:5
 2: 4 bake.__uniq.1:4
scan:5:5
 1: 5
bake.__uniq.1:4:4
 1: 4
)",
                R"(
main:0:0
 2: 0 bake.__uniq.2:0
 7: 0 scan.__uniq.3:0
bake.__uniq.2:0:0
 1: 0
)",
                Coverage::Part)
            .contains("bake.__uniq.1 bake.__uniq.2"));
}

TEST_CASE("twins that each took over a call of a vanished function share it", "[matcher]") {
  std::string twin = ":0:0\n 0: 0\n 1: 0\n 2: 0\n 2.1: 0\n 2.2: 0\n 3: 0 ext:0\n 4: 0 ext2:0\n";
  CHECK(renames(R"(
ca:75:75
 1: 75 w:75
cb:25:25
 1: 25 w:25
w:20200:100
 1: 100
 2: 10000
 3: 10000 ext:10000
 4: 100 ext2:100
)",
                "ca:0:0\n 1: 0 wa:0\ncb:0:0\n 1: 0 wb:0\nwa" + twin + "wb" + twin) ==
        Renames{"w wa", "w wb"});
}

TEST_CASE("reviewed pairs are settled or forbidden", "[matcher]") {
  CHECK(renames(kOld, kRenamed, Coverage::Whole, {require_ok(parse_renames("! bake roast"))})
            .empty());
  CHECK(renames(kOld, kRenamed, Coverage::Whole, {require_ok(parse_renames("bake fry"))}) ==
        Renames{"bake fry"});
}

TEST_CASE("names that would blow up a demangler are matched by their bodies", "[matcher]") {
  std::string doubling = "_Z1f1A1BIS_S_E";
  for (char previous = '1'; previous < '9'; previous++)
    for (int copy = 0; copy < 4; copy++)
      doubling += std::string("S0_IS") + previous + "_S" + previous + "_E";
  for (const std::string &name : {doubling, "_Z1f" + std::string(12000, 'P') + "i",
                                  "_R" + std::string(100000, 'I'), std::string("_ZN17h17hE")}) {
    std::string old = "main:1:1\n 1: 1 " + name + ":1\n";
    old += name + ":3:1\n 1: 1 mix:1\n 2: 1 heat:1\n 4: 1\n";
    CHECK(renames(old, kRenamed).size() == 1);
  }
}

TEST_CASE("a newer profile that is said to be whole is taken as whole", "[matcher]") {
  // Siblings with one body. Only the knowledge that `v1::run` is gone can pair them.
  std::string body = ":30:10\n 1: 10 mix:10\n 2: 10 heat:10\n 3: 10 cool:10\n 4: 10\n";
  Profile old = parse("_ZN2v13runEv" + body);
  Program newer = require_ok(describe_profile(parse("_ZN2v23runEv" + body)));
  CHECK(require_ok(match(old, newer)).renames.empty());
  newer.coverage = Coverage::Whole;
  CHECK(renames_of(require_ok(match(old, newer))) == Renames{"_ZN2v13runEv _ZN2v23runEv"});
}

TEST_CASE("two functions with several checksums each are not taken to have equal ones",
          "[matcher]") {
  auto two_copies = [](const std::string &name, int first, int second) {
    std::string text = "main:20:1\n";
    for (int line : {1, 2})
      text += " " + std::to_string(line) + ": " + name + ":10\n  1: 10\n  2: 10 mix:10\n" +
              "  !CFGChecksum: " + std::to_string(line == 1 ? first : second) + "\n";
    return parse(text + " !CFGChecksum: 1\n");
  };
  auto has_checksum_evidence = [&](int first, int second) {
    Program newer = require_ok(describe_profile(two_copies("roast", first, second)));
    return require_ok(match(two_copies("bake", 5, 6), newer)).renames.at(0).evidence.checksum;
  };
  CHECK(has_checksum_evidence(6, 5));
  CHECK_FALSE(has_checksum_evidence(7, 8));
}
