// A name alone does not prove that two functions are the same.
#include "matching.h"

using namespace sprof;
using namespace sprof::test;

namespace {

const std::string kLoop = " 0: 10\n 2.1: 90\n 3: 80 mix:80\n 4: 80\n 7: 10\n";
const std::string kInlinedLoop = "  0: 10\n  2.1: 90\n  3: 80 mix:80\n  4: 80\n  7: 10\n";
const std::string kBranch = " 0: 5\n 1: 5\n 2: 3 heat:3\n 3: 5\n";
const std::string kPlain = " 0: 0\n 1: 0\n";

/// The first three names of a family.
using Family = std::array<std::string, 3>;

Family generate_family() {
  auto numbered = [](const std::string &lead, Family numbers, const std::string &end) {
    for (std::string &number : numbers)
      number = lead + number + end;
    return numbers;
  };
  return GENERATE_REF(numbered("_ZZ4mainENK3$_", {"0", "1", "2"}, "clEi"),
                      numbered("_ZZ1fvENKUliE", {"", "0", "1"}, "_clEi"),
                      numbered("_RNCNvCs1a_3app4main", {"", "s_", "s0_"}, "0B3_"),
                      numbered("main.omp_outlined", {"", ".1", ".2"}, ""),
                      numbered("__cxx_global_var_init", {"", ".1", ".2"}, ""));
}

/// A `main` that calls each function on a line of its own, from line 1.
std::string main_calling(const std::vector<std::string> &callees) {
  std::string text = "main:20:1\n";
  for (size_t i = 0; i < callees.size(); i++)
    text += " " + std::to_string(i + 1) + ": 10 " + callees[i] + ":10\n";
  return text;
}

std::string loop(const std::string &name) { return name + ":270:10\n" + kLoop; }
std::string branch(const std::string &name) { return name + ":18:5\n" + kBranch; }
std::string plain(const std::string &name) { return name + ":0:0\n" + kPlain; }

Renames renames(const std::string &old, const std::string &new_text) {
  Program program = program_of(new_text, GENERATE(Coverage::Whole, Coverage::Part));
  Match found = require_ok(match(parse(old), program));
  Profile repaired = require_ok(apply_match(parse(old), found));
  CHECK(to_text(repair(repaired, program)) == to_text(repaired));
  std::string bytes = to_bytes(parse(old));
  CHECK(renames_of(require_ok(match_module(open_bytes(bytes), program))) == renames_of(found));
  return renames_of(found);
}

} // namespace

TEST_CASE("a body follows its code behind a wrapper of any shape", "[matcher]") {
  auto [wrapper, site] = GENERATE(table<std::string, std::string>({
      {" 0: 0 inner:0\n", "0"},
      {" 0: 0\n 1: 0 inner:0\n", "1"},
      {" 0: 0\n 1: 0 lock:0\n 2: 0 inner:0\n 3: 0 unlock:0\n 4: 0\n", "2"},
      {" 0: 0\n 1: 0\n 2: 0\n 2.1: 0\n 3: 0 log:0\n 4: 0\n 5: 0 inner:0\n 7: 0\n", "5"},
  }));
  std::string caller = main_calling({"store"});
  Program program = program_of(caller + "store:0:0\n" + wrapper + loop("inner"));
  Profile repaired = repair(parse(caller + loop("store")), program);
  CHECK(contains(to_text(repaired), caller));
  CHECK(contains(to_text(repaired), "store:270:10\n " + site + ": 10\n " + site + ": inner:"));
  CHECK(contains(to_text(repaired), kInlinedLoop));
  CHECK(to_text(repair(repaired, program)) == to_text(repaired));
}

TEST_CASE("a function keeps its body although a callee that never ran has the same", "[matcher]") {
  std::string old = loop("store");
  check_repair(old, old + " 5: 0 inner:0\n" + loop("inner"), old);
}

TEST_CASE("numbered functions follow their bodies", "[matcher]") {
  auto [first, second, third] = generate_family();
  CAPTURE(first);
  std::string old = main_calling({first, second}) + loop(first) + branch(second);
  SECTION("one is inserted") {
    CHECK(renames(old, main_calling({first, second, third}) + plain(first) + loop(second) +
                           branch(third)) == Renames{first + " " + second, second + " " + third});
  }
  SECTION("two change places") {
    CHECK(renames(old, main_calling({second, first}) + branch(first) + loop(second)) ==
          Renames{first + " " + second, second + " " + first});
  }
  SECTION("one is deleted, and its lines do not go to the next") {
    Profile repaired = repair(parse(old), program_of(main_calling({first}) + branch(first)));
    CHECK(contains(to_text(repaired), "\n" + kBranch));
    CHECK_FALSE(contains(to_text(repaired), "mix"));
  }
  SECTION("one that never ran has the same body") {
    check_repair(old,
                 main_calling({first, second, third}) + loop(first) + " 5: 0\n" + branch(second) +
                     loop(third),
                 old);
  }
}

TEST_CASE("a template's instance is renumbered with its lambda", "[matcher]") {
  auto lambda = [](char number) { return "_ZZ4mainENK3$_" + std::string{number} + "clEi"; };
  auto each = [](char number) { return "_Z4eachIZ4mainE3$_" + std::string{number} + "EvT_"; };
  auto instance = [&](char number) {
    return each(number) + ":20:10\n 1: 10\n 2: 10 " + lambda(number) + ":10\n";
  };
  CHECK(renames(main_calling({each('0')}) + instance('0') + loop(lambda('0')),
                main_calling({each('0'), each('1')}) + instance('0') + plain(lambda('0')) +
                    instance('1') + loop(lambda('1'))) ==
        Renames{each('0') + " " + each('1'), lambda('0') + " " + lambda('1')});
}

TEST_CASE("a plain name is given up only to another function, or if its callers have left",
          "[matcher]") {
  std::string old = main_calling({"bake", "fry"}) + loop("bake") + branch("fry");
  CHECK(renames(old, main_calling({"fry", "bake"}) + loop("fry") + branch("bake")) ==
        Renames{"bake fry", "fry bake"});
  std::string rest = loop("roast") + plain("bake") + branch("fry");
  CHECK(renames(old, main_calling({"roast", "fry"}) + rest) == Renames{"bake roast"});
  CHECK(renames(old, main_calling({"bake", "fry"}) + rest).empty());
}
