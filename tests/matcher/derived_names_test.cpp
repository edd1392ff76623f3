// Samples end under the name that a compiler looks up, and a library's stay where they are.
#include "matching.h"

using namespace sprof;
using namespace sprof::test;

namespace {

std::string old_profile(const std::string &name) {
  return "main:100:1\n 1: 100 " + name + ":100\n" + name +
         ":300:100\n 1: 100 mix:100\n 2: 100 heat:100\n 4: 100\n";
}

/// Two lines further down.
std::string new_profile(const std::string &name) {
  return "main:100:1\n 1: 100 " + name + ":100\n" + name +
         ":300:100\n 3: 100 mix:100\n 4: 100 heat:100\n 6: 100\n";
}

} // namespace

TEST_CASE("a clone is repaired as the function that it came from", "[matcher]") {
  std::string suffix = GENERATE(".llvm.123", ".constprop.0", ".isra.0.constprop.2", ".lto_priv.0",
                                ".argelim", ".specialized.1", ".cfi", ".argprom.llvm.7");
  std::string name = GENERATE("scan", "search");
  CAPTURE(suffix, name);
  check_repair(old_profile("scan" + suffix), new_profile(name), new_profile(name));
}

TEST_CASE("a promoted name is cut even if the IR has it too", "[matcher]") {
  check_repair(old_profile("scan.llvm.1"), old_profile("scan.llvm.1"), old_profile("scan"));
}

TEST_CASE("a piece joins its function, and entering it is not counted as a call", "[matcher]") {
  std::string piece = "scan" + std::string(GENERATE(".part.0", ".resume", ".part.1.isra.0"));
  CAPTURE(piece);
  check_repair("scan:300:100\n 1: 100 mix:100\n 2: 100 heat:100 " + piece + ":40\n" + piece +
                   ":40:40\n 4: 40\n",
               "scan:0:0\n 3: 0 mix:0\n 4: 0 heat:0\n 5: 0\n 6: 0\n",
               "scan:340:100\n 3: 100 mix:100\n 4: 100 heat:100\n 6: 40\n");
}

TEST_CASE("the clones of a function add up", "[matcher]") {
  check_repair("scan.specialized.1:7:7\n 1: 7\nscan.specialized.2:5:5\n 1: 5\n",
               "scan:0:0\n 1: 0\n", "scan:12:12\n 1: 12\n");
}

TEST_CASE("a suffix stays on a function that is defined with it, or is only declared",
          "[matcher]") {
  std::string old = old_profile("scan.resume");
  check_repair(old, old + "scan:0:0\n 1: 0\n", old);
  check_repair(old, "main:0:0\n 1: 0 scan:0\n", old);
}

TEST_CASE("samples under an alias go to its function", "[matcher]") {
  Program program = program_of(new_profile("impl"));
  program.aliases.push_back({program.names.intern("api"), program.names.intern("impl")});
  CHECK(to_text(repair(parse(old_profile("api")), program)) == to_text(parse(new_profile("impl"))));
  Profile both = parse(old_profile("api") + "impl:3:1\n 1: 1 mix:1\n 2: 1 heat:1\n 4: 1\n");
  CHECK(contains(to_text(repair(both, program)), "impl:303:101\n 3: 101 mix:101\n"));

  std::string bytes = to_bytes(parse("api:1:1\n 3: 1\n"));
  CHECK(renames_of(require_ok(match_module(open_bytes(bytes), program))) == Renames{"api impl"});
}

TEST_CASE("a constructor that the compiler replaced with its other variant follows", "[matcher]") {
  check_repair(old_profile("_ZN3HenC1Ev"), old_profile("_ZN3HenC2Ev"), old_profile("_ZN3HenC2Ev"));
}

TEST_CASE("a linked library's functions are not given to their twins in the program", "[matcher]") {
  std::string body = ":30:10\n 1: 10 mix:10\n 2: 10 heat:10\n 3: 10 cool:10\n";
  std::string name = GENERATE("lib_helper", "lib_thread", "lib_callback");
  Profile old = parse("main:9000:1\n 1: 9000 lib_open:1\n 2: 1 lib_callback:1\n"
                      "lib_open:1:1\n 1: 1 lib_helper:1\n" +
                      name + body);
  Match found =
      require_ok(match(old, program_of("main:0:0\n 1: 0 lib_open:0\n 2: 0 ?:0\ntwin" + body)));
  CHECK(found.renames.empty());
  CHECK(found.account.unplaced == 0);
}

TEST_CASE("a library's constructor is known by the variant that the program declares",
          "[matcher]") {
  std::string body = ":30:10\n 1: 10 mix:10\n 2: 10 heat:10\n 3: 10 cool:10\n";
  Profile old =
      parse("main:9000:1\n 1: 9000 _ZN3HenC2Ev:1\n_ZN3HenC2Ev:1:1\n 1: 1 hatch:1\nhatch" + body);
  Match found = require_ok(match(old, program_of("main:0:0\n 1: 0 _ZN3HenC1Ev:0\ntwin" + body)));
  CHECK(found.renames.empty());
  CHECK(found.account.unplaced == 0);
}

TEST_CASE("a library's instance of a template is not given to an overload", "[matcher]") {
  std::string body = ":30:10\n 1: 10 mix:10\n 2: 10 heat:10\n 3: 10 cool:10\n";
  Profile old = parse("main:9000:1\n 1: 9000 lib_open:1\n"
                      "lib_open:1:1\n 1: 1 _ZNK3MapIiE3endEv:1\n_ZNK3MapIiE3endEv" +
                      body);
  Program program = program_of("main:0:0\n 1: 0 lib_open:0\n_ZN3MapIiE3endEv" + body);
  CHECK(require_ok(match(old, program)).renames.empty());
}

TEST_CASE("an instance that the linker folded with another stays that of a missing file",
          "[matcher]") {
  auto calling = [](const std::string &caller, const std::string &callee) {
    return caller + ":10:10\n 1: 10 " + callee + ":10\n" + callee +
           ":20:10\n 1: 10 mix:10\n 2: 10\n";
  };
  auto renames = [&](const std::string &caller) {
    return renames_of(require_ok(match(parse(calling(caller, "_ZSt4seekIlEvv")),
                                       program_of(calling(caller, "_ZSt4seekIiEvv")))));
  };
  CHECK(renames("_ZSt4findIiEvv").empty());
  CHECK(renames("main") == Renames{"_ZSt4seekIlEvv _ZSt4seekIiEvv"});
}

TEST_CASE("a prebuilt crate's copy of a generic is not given to another crate", "[matcher]") {
  std::string of_library = "_RINvCs1a_4core4readhEB2_";
  std::string of_program = "_RINvCs1a_4core4readhECs2b_3app";
  check_repair(old_profile(of_library), old_profile(of_program), old_profile(of_library));
  check_repair(old_profile("_RINvCs1a_4core4readhECs3c_3app"), old_profile(of_program),
               old_profile(of_program));
}

TEST_CASE("one crate does not take the copy of a generic that another may have", "[matcher]") {
  Program crate = program_of(old_profile("_RINvCs1a_4core4readhECs2b_3lib"), Coverage::Part);
  CHECK(require_ok(match(parse(old_profile("_RINvCs1a_4core4readhECs3c_3app")), crate))
            .renames.empty());
}

TEST_CASE("tail calls that were folded into their conditions stay there", "[matcher]") {
  std::string fresh = "f:5:2\n 2: 2 small:1\n 4: 1\n 5: 1 large:1\n 9: 1\n";
  check_repair(fresh, "f:0:0\n 2: 0\n 3: 0 small:0\n 4: 0\n 5: 0\n 6: 0 large:0\n 9: 0\n 13: 0\n",
               fresh);
}

TEST_CASE("what a repair left unpaired is not paired by the next", "[matcher]") {
  std::string twin = ":30:10\n 1: 10 mix:10\n 2: 10 heat:10\n 3: 10 cool:10\n";
  std::string gone = "fry:900:1\n 1: 900\n";
  CHECK(require_ok(match(parse("bake" + twin + gone), program_of("roast" + twin))).renames.empty());
  // A caller's word is new evidence, however much is left over.
  CHECK(renames_of(require_ok(match(parse(std::string(kOld) + gone), program_of(kRenamed)))) ==
        Renames{"bake roast"});
}
