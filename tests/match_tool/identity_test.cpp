// What the compiler makes of samples that were recorded under another name than it looks up.
#include "upgrade.h"

namespace sprof::test {

TEST_CASE("samples under an alias or a suffix reach the compiler", "[sprof-match]") {
  auto [recorded, function] = GENERATE(table<std::string, std::string>({
      {"_ZN3HenC1Ev", "_ZN3HenC2Ev"},
      {"_ZN3HenD1Ev", "_ZN3HenD2Ev"},
      {"api", "impl"},
      {"impl.llvm.42", "impl"},
      {"impl.specialized.1", "impl"},
  }));
  CAPTURE(recorded);
  TempDir dir;
  Words clang = {llvm_tool("clang"),
                 "-O2",
                 "-gline-tables-only",
                 "-fdebug-info-for-profiling",
                 "-emit-llvm",
                 dir.write("farm.cpp", R"(volatile int sink;
struct Hen { Hen(); ~Hen(); };
Hen::Hen() { sink = 1; }
Hen::~Hen() { sink = 2; }
extern "C" void impl() { sink = 3; }
extern "C" void api() __attribute__((alias("impl")));
)")};
  run_ok(clang + Words{"-c", "-Xclang", "-disable-llvm-passes", "-o", dir / "farm.bc"});
  run_ok({"sprof-match", dir.write("old.prof", recorded + ":700:700\n 0: 700\n"), dir / "farm.bc",
          "-o", dir / "new.prof"});
  CHECK(text_of_file(dir / "new.prof") == function + ":700:700\n 0: 700\n");
  CHECK(contains(run_ok(clang + Words{"-S", "-o", "-", "-fprofile-sample-use=" + dir / "new.prof"}),
                 "\"function_entry_count\", i64 70"));
}

TEST_CASE("a build without main is a part of a program", "[sprof-match]") {
  Upgrade upgrade;
  const TempDir &dir = upgrade.new_shop.dir;
  dir.write("compile_commands.json", R"([{"directory": ")" + dir.path().string() +
                                         R"(", "file": "scale.c", "command": ")" +
                                         llvm_tool("clang") + " -O2 -c scale.c\"}]");
  CHECK(contains(run_ok({"sprof-match", upgrade.old, "-p", dir.path()}), "(part of a program)"));
}

} // namespace sprof::test
