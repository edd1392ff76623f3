// From the same branch records, sprof-gen's profile is llvm-profgen's.
#include "binary/sample.h"

using namespace sprof;
using namespace sprof::test;

namespace {

std::vector<std::string> symbols_of(const Source &source) {
  std::vector<std::string> symbols;
  for (Name name : require_ok(source.symbols()))
    symbols.push_back(name.str());
  std::ranges::sort(symbols);
  return symbols;
}

void check_same_as_profgen(const Sample &sample, const std::string &recording) {
  run_ok({llvm_tool("llvm-profgen"), "--binary", sample.program(), "--perfscript", recording,
          "--populate-profile-symbol-list", "-o", sample.dir() / "theirs.prof"});
  run_ok({"sprof-gen", "--binary", sample.program(), recording, "--symbol-list", "-o",
          sample.dir() / "ours.prof"});
  Reader theirs = require_ok(Reader::open(sample.dir() / "theirs.prof"));
  Reader ours = require_ok(Reader::open(sample.dir() / "ours.prof"));
  REQUIRE(contains(to_text(theirs), "_ZN5StackIjE4pushEj"));
  CHECK(to_text(ours) == to_text(theirs));
  CHECK(symbols_of(ours) == symbols_of(theirs));
  CHECK(ours.traits().probe_based == theirs.traits().probe_based);
  CHECK(ours.traits().flow_sensitive == theirs.traits().flow_sensitive);
  CHECK(ours.traits().unique_suffixes == theirs.traits().unique_suffixes);
}

Words flow_sensitive() { return {"-mllvm", "-enable-fs-discriminator"}; }

} // namespace

TEST_CASE("each kind of profile equals llvm-profgen's", "[profgen]") {
  Words mode =
      GENERATE(clang_with_lines(), clang_with_probes(), clang_with_lines() + flow_sensitive(),
               clang_with_probes() + flow_sensitive());
  Words flags = GENERATE(Words{}, for_aarch64(), Words{"-flto=thin", "-fuse-ld=lld", "-gdwarf-4"},
                         Words{"-g", "-fno-pie", "-no-pie"});
  CAPTURE(mode, flags);
  Sample sample(mode + flags);
  check_same_as_profgen(sample, sample.walk());
}

TEST_CASE("a function in many pieces gives llvm-profgen's profile", "[profgen]") {
  Sample sample(clang_with_lines() + Words{"-fbasic-block-sections=all"});
  check_same_as_profgen(sample, sample.walk(GENERATE(1U, 2U, 3U)));
}

TEST_CASE("the probes of clang 14, which have whole addresses, give llvm-profgen's profile",
          "[profgen]") {
  if (!is_installed("clang-14"))
    return;
  Words command = clang_with_probes();
  command.front() = "clang-14";
  Sample sample(command);
  check_same_as_profgen(sample, sample.walk());
}

TEST_CASE("a real run gives llvm-profgen's profile", "[profgen]") {
  Words command = GENERATE(clang_with_lines(), clang_with_probes());
  CAPTURE(command);
  Sample sample(command);
  if (record_branches({sample.program(), "20000"}, sample.dir() / "run.txt"))
    check_same_as_profgen(sample, sample.dir() / "run.txt");
}

TEST_CASE("overloads keep their own names where DWARF has only plain ones", "[profgen]") {
  Sample sample({llvm_tool("clang"), "-O2", "-gline-tables-only", "-fpseudo-probe-for-profiling"});
  Profile profile =
      require_ok(generate_profile(sample.program(), {sample.walk(1, 3000)}, {.symbol_list = true}))
          .profile;
  CHECK(contains(to_text(profile), " _Z3sumj:"));
  CHECK(contains(to_text(profile), " _Z3sumPKhj:"));
  CHECK(std::ranges::count(symbols_of(profile), "_Z3sumPKhj") == 1);
}

TEST_CASE("probes need no DWARF", "[profgen]") {
  Profile profile = Sample({llvm_tool("clang"), "-O2", "-fpseudo-probe-for-profiling"}).profile();
  CHECK(profile.traits().probe_based);
  CHECK(profile[require_some(profile.find("_Z9interpretj"))].head() > 0);
}
