// What `sprof-match -p` remembers between runs.
#include "binary/sample.h"

namespace sprof::test {
namespace {

namespace fs = std::filesystem;

/// Two sources, and a compiler that notes which of them it compiles.
class CachedBuild {
public:
  explicit CachedBuild(const std::string &compiler) {
    for (const char *folder : {"first", "second part"})
      fs::create_directory(dir / folder);
    dir.write("second part/call.h", "#define CALL step()\n");
    dir.write("a.c", "#include <call.h>\nvoid step(void), other(void);\nint main(void) {\n  "
                     "CALL;\n  return 0;\n}\n");
    dir.write("b.c", "volatile int sink;\nvoid step(void) { sink++; }\n");
    write_compiler(compiler);
    write_commands("-O2");
  }

  void write_compiler(const std::string &compiler) const {
    std::string script = "#!/bin/sh\nfor word; do case $word in ?.c) echo $word >> " +
                         notes_ / "log" + "; esac; done\nexec " + compiler + " \"$@\"\n";
    fs::permissions(dir.write("cc", script), fs::perms::owner_all);
  }

  void write_commands(const std::string &flags) const {
    auto entry = [&](const std::string &file) {
      return R"({"directory": ".", "file": ")" + file +
             R"(", "command": "./cc -Ifirst -I 'second part' )" + flags + " -c " + file + "\"}";
    };
    dir.write("compile_commands.json", "[" + entry("a.c") + "," + entry("b.c") + "]");
  }

  /// The sources that one run compiles. Its result must be that of a run without the cache.
  std::string compiled() const {
    Words match = {"sprof-match",
                   "-j1",
                   notes_.write("old.prof", "main:90:90\n 2: 90 step:90\nstep:90:90\n 0: 90\n"),
                   "-p",
                   dir.path(),
                   "-o",
                   "-"};
    notes_.write("log", "");
    std::string cached = run_ok(match + Words{"--cache", cache.path()});
    std::string log = read_file(notes_ / "log");
    CHECK(cached == run_ok(match + Words{"--no-cache"}));
    return log;
  }

  TempDir dir;
  TempDir cache;

private:
  TempDir notes_;
};

} // namespace

TEST_CASE("a second run compiles only what has changed", "[build]") {
  std::string compiler = GENERATE(llvm_tool("clang"), std::string("gcc"));
  CachedBuild build(compiler);
  CHECK(build.compiled() == "a.c\nb.c\n");
  CHECK(build.compiled().empty());
  build.dir.write("b.c", "volatile int sink;\nvoid step(void) { sink--; }\n");
  CHECK(build.compiled() == "b.c\n");
  build.dir.write("second part/call.h", "#define CALL step(); other()\n");
  CHECK(build.compiled() == "a.c\n");

  build.dir.write("first/call.h", "#define CALL other(); step()\n");
  CHECK(contains(build.compiled(), "a.c"));
  build.dir.write("a.c", "#include <sub/call.h>\nint main(void) { return CALL; }\n");
  for (const char *folder : {"first/sub", "second part/sub"})
    fs::create_directory(build.dir / folder);
  build.dir.write("second part/sub/call.h", "#define CALL 0\n");
  CHECK(contains(build.compiled(), "a.c"));
  build.dir.write("first/sub/call.h", "#define CALL 1\n");
  CHECK(contains(build.compiled(), "a.c"));

  build.write_commands("-O1");
  CHECK(build.compiled() == "a.c\nb.c\n");
  build.write_compiler(compiler + " -fno-builtin");
  CHECK(build.compiled() == "a.c\nb.c\n");

  for (const fs::path &entry : fs::directory_iterator(build.cache.path()))
    fs::resize_file(entry, fs::file_size(entry) / 2);
  CHECK(build.compiled() == "a.c\nb.c\n");
}

TEST_CASE("a wrapper is asked again which compiler it starts", "[build]") {
  CachedBuild build("$(cat .compiler)");
  for (const std::string &compiler : {llvm_tool("clang"), std::string("gcc")}) {
    build.dir.write(".compiler", compiler);
    CHECK(build.compiled() == "a.c\nb.c\n");
  }
}

TEST_CASE("an unchanged build starts no clang", "[build]") {
  if (!is_installed("strace"))
    return;
  TempDir dir;
  TempDir notes;
  dir.write("a.c", "int main(void) {\n  return 0;\n}\n");
  dir.write("compile_commands.json", R"([{"directory": ".", "file": "a.c", "command": ")" +
                                         llvm_tool("clang") + " -c a.c\"}]");
  std::string profile = notes.write("old.prof", "main:90:90\n 1: 90\n");
  auto starts_clang = [&] {
    // The leak checker of a sanitizer build cannot run under strace.
    run_ok({"strace", "-f", "-e", "trace=execve", "-E", "ASAN_OPTIONS=detect_leaks=0", "-o",
            notes / "trace", build_path("bin/sprof-match"), profile, "-p", dir.path(), "--cache",
            notes / "cache"});
    return contains(read_file(notes / "trace"), "[\"" + llvm_tool("clang"));
  };
  CHECK(starts_clang());
  CHECK_FALSE(starts_clang());
}

} // namespace sprof::test
