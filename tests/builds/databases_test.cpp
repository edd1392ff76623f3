// The shapes that real build systems give a compile_commands.json.
#include "binary/sample.h"

#include <set>

namespace sprof::test {
namespace {

namespace fs = std::filesystem;

/// A program whose call of `step` has moved down two lines, if it is compiled as its build says.
class Build {
public:
  Build() {
    dir.write("app.c", "void step(const char *), check(void);\nint main(void) {\n#ifdef DEBUG\n  "
                       "check(); }\nint rest(void) {\n#endif\n  step(TEXT);\n  return 0;\n}\n");
    dir.write("first.h", "#define TEXT \"\"\n");
  }

  void add(const std::string &command, const std::string &file = "app.c") {
    entries_ += std::string(entries_.empty() ? "" : ",") + R"({"directory": ".", "file": ")" +
                file + R"(", "command": ")" + command + "\"}";
  }

  /// Also checks that the folder is left as it was.
  Run match(const Words &flags = {}) const {
    dir.write("compile_commands.json", "[" + entries_ + "]");
    std::string old = dir.write("old.prof", "main:180:90\n 3: 90 step:90\n 4: 90\n");
    std::set<fs::path> before = listing();
    Run result =
        run(Words{"sprof-match", old, "-p", dir.path(), "--format", "text", "-o", "-"} + flags);
    CHECK(listing() == before);
    return result;
  }

  void check_repairs(const Words &flags = {}) const {
    Run result = match(flags);
    CAPTURE(result.err);
    CHECK(contains(result.out, "\n 5: 90 step:90\n"));
    CHECK_FALSE(contains(result.err, "did not compile"));
  }

  TempDir dir;

private:
  std::set<fs::path> listing() const { return {fs::recursive_directory_iterator(dir.path()), {}}; }

  std::string entries_;
};

std::vector<std::string> compilers() { return {llvm_tool("clang"), "gcc"}; }

} // namespace

TEST_CASE_METHOD(Build, "a command is run by its own compiler, whatever it has around it",
                 "[build]") {
  std::string compiler = GENERATE(from_range(compilers()));
  auto [before, after] = GENERATE(table<std::string, std::string>({
      {"env -u X CPATH=. distcc ", " -include first.h"},
      {"A=b ",
       " -DTEXT=0 --write-dependencies -MD -MT app.o -MF app.d -save-temps -gsplit-dwarf -g0"},
      {"", R"( '-DTEXT=\"\\\"\"')"},
      {"",
       " -DTEXT=0 @app.o.modmap -flto -gz -fstack-usage -Wa,-adhln=app.lst -Wp,-DONE=1,-MD,app.d"},
  }));
  CAPTURE(compiler, before, after);
  add(before + compiler + " -O2" + after + " -o app.o -c app.c");
  check_repairs();
}

TEST_CASE_METHOD(Build, "a command may change its folder first", "[build]") {
  fs::create_directories(dir / "out/a b");
  dir.write("out/a b/flags", "-DTEXT=0");
  add("cd out && cd 'a b' && " + GENERATE(from_range(compilers())) + " -O2 @flags -c ../../app.c");
  check_repairs();
}

TEST_CASE_METHOD(Build, "a command with several sources is run once for each", "[build]") {
  std::string compiler = GENERATE(from_range(compilers()));
  std::string rest = GENERATE("-c app.c step.c", "step.c unbuilt.o app.c start.S -o app -lm");
  CAPTURE(compiler, rest);
  dir.write("step.c", "void step(const char *text) { asm(\"\"); }\n");
  dir.write("text.c", "#define TEXT 0\n");
  std::string command = compiler + " -O2 -include text.c -D MAIN=app.c " + rest;
  // Bear gives each source an entry.
  for (const char *source : {"step.c", "app.c"}) {
    add(command, source);
    check_repairs();
    CHECK(contains(match().err, "against 2 modules:"));
  }
}

TEST_CASE_METHOD(Build, "a folder that is named like a source is none", "[build]") {
  fs::create_directories(dir / "llama.cpp");
  dir.write("llama.cpp/text.h", "#define TEXT 0\n");
  add("ROOT=llama.cpp " + GENERATE(from_range(compilers())) +
      " -O2 -isystem llama.cpp -iquote unbuilt.cpp -L llama.cpp -include text.h -c app.c");
  check_repairs();
}

TEST_CASE_METHOD(Build, "the kernel's commands are run, those for data and 16-bit code too",
                 "[build]") {
  auto [compiler, own_flags] = GENERATE(table<std::string, std::string>({
      {"gcc", " -fconserve-stack -mpreferred-stack-boundary=4 -mrecord-mcount"},
      {llvm_tool("clang"), " --target=x86_64-linux-gnu -fintegrated-as -Qunused-arguments"},
  }));
  if (!run_ok({compiler, "-dumpmachine"}).starts_with("x86_64"))
    return report_skip("needs a compiler for x86-64");
  dir.write("empty.c", "");
  dir.write("image.c", "const char image[] = {1, 2};\n");
  dir.write("video.c", "int set_mode(int mode) { return mode + 1; }\n");
  auto add_object = [&](const std::string &name, const std::string &flags) {
    add(compiler + " -Wp,-MMD,." + name + ".o.d -nostdinc -I ./. -include ./first.h -Os -fno-PIE " +
            R"(-Werror=date-time -DKBUILD_MODNAME='\")" + name + R"(\"' )" + flags + " -c -o " +
            name + ".o " + dir / (name + ".c"),
        dir / (name + ".c"));
  };
  for (const char *name : {"app", "empty", "image"})
    add_object(name, "-m64 -mcmodel=kernel -mno-red-zone -mno-sse -pg -mfentry" + own_flags);
  add_object("video", "-m16 -march=i386 -mregparm=3");
  check_repairs();
  CHECK_FALSE(contains(match().err, "part of a program"));
}

TEST_CASE_METHOD(Build, "a compiler that fails is asked what it is only once", "[build]") {
  TempDir notes;
  fs::permissions(dir.write("cc", "#!/bin/sh\necho asked >> " + notes / "log" + "\nexit 1\n"),
                  fs::perms::owner_all);
  auto questions = [&] {
    notes.write("log", "");
    CHECK(contains(match().err, "the compiler exited with 1"));
    return read_file(notes / "log");
  };
  add(dir / "cc" + " -c app.c");
  std::string for_one_command = questions();
  add(dir / "cc" + " -c other.c", "other.c");
  CHECK(questions() == for_one_command);
}

TEST_CASE_METHOD(Build, "a missing folder fails only its own command", "[build]") {
  add("cd gone && gcc -c other.c", "other.c");
  add("gcc -O2 -DTEXT=0 -c app.c");
  Run result = match();
  CHECK(contains(result.err, "other.c did not compile"));
  CHECK(contains(result.out, "\n 5: 90 step:90\n"));
}

TEST_CASE_METHOD(Build, "a compiler's file name does not say what it is", "[build]") {
  auto [name, compiler, own_flag] = GENERATE(table<std::string, std::string, std::string>({
      {"aarch64-linux-android21-clang++", "gcc", "-fipa-pta"},
      {"gcc", llvm_tool("clang"), "-fcolor-diagnostics"},
  }));
  fs::permissions(dir.write(name, "#!/bin/sh\nexec " + compiler + " \"$@\"\n"),
                  fs::perms::owner_all);
  add("./" + name + " -O2 " + own_flag + " -DTEXT=0 -c app.c");
  check_repairs();
}

TEST_CASE_METHOD(Build, "clang-cl takes its own flags", "[build]") {
  if (!is_installed(llvm_tool("clang-cl")))
    return;
  add(llvm_tool("clang-cl") +
      " /nologo /O2 -MD /DTEXT=0 /showIncludes /Foapp.obj /Fdapp.pdb -c -- app.c");
  check_repairs();
}

TEST_CASE_METHOD(Build, "what compiles no source is not run", "[build]") {
  add("", "all");
  add("touch made", "generate.py");
  add("sh " + dir.write("generate.sh", "touch made\n") + " app.c");
  add("gcc app.o -o app", "app.o");
  add(llvm_tool("clang") + " -cc1 -emit-obj app.c");
  add(llvm_tool("clang") + " -O2 -DTEXT=0 -c app.c");
  check_repairs();
}

TEST_CASE_METHOD(Build, "a precompiled header that is not built is read from its source",
                 "[build]") {
  fs::create_directory(dir / "pch");
  dir.write("pch/all.h", "#define TEXT 0\n");
  auto [compiler, use] = GENERATE(table<std::string, std::string>({
      {"gcc", "-Iapp.p -fpch-preprocess -include all.h"},
      {llvm_tool("clang"), "-include-pch app.p/all.h.pch"},
  }));
  add(compiler + " -o app.p/all.h.gch -c pch/all.h", "pch/all.h");
  add(compiler + " -O2 " + use + " -c app.c");
  check_repairs();
}

TEST_CASE_METHOD(Build, "one configuration of several is used", "[build]") {
  std::string command = llvm_tool("clang") + " -O2 -DTEXT=0 -c app.c";
  add(command + R"( -DDEBUG -DCMAKE_INTDIR=\\\"Debug\\\")");
  add(command + R"( -DCMAKE_INTDIR=\\\"Release\\\")");
  check_repairs();
  CHECK(contains(match().err, "(Debug, Release), Release is used; --config chooses another"));
  check_repairs({"--config", "Release"});
  CHECK_FALSE(contains(match({"--config", "Debug"}).out, " 5: 90 step"));
  CHECK(contains(match({"--config", "Fast"}).err,
                 "no configuration Fast; the build has Debug, Release"));
}

TEST_CASE("a CMake project with C++20 and link-time optimisation is read, built or not",
          "[build]") {
  TempDir dir;
  dir.write("CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.20)\nproject(app CXX)\nset(CMAKE_CXX_STANDARD "
            "20)\ninclude(CheckIPOSupported)\ncheck_ipo_supported()\nadd_executable(app app.cc)\n");
  dir.write("app.cc",
            "[[gnu::noinline]] void step() { asm(\"\"); }\nint main() {\n\n  step();\n}\n");
  run_ok({"cmake", "-S", dir.path(), "-B", dir / "build", "-G", "Ninja", "-DCMAKE_CXX_COMPILER=g++",
          "-DCMAKE_BUILD_TYPE=RelWithDebInfo", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"});
  Words match = {"sprof-match", dir.write("old.prof", "main:90:90\n 1: 90 _Z4stepv:90\n"),
                 "--format",    "text",
                 "-o",          "-"};
  std::string right = "main:90:90\n 2: 90 _Z4stepv:90\n";
  CHECK(run_ok(match + Words{"-p", dir / "build"}) == right);
  run_ok({"cmake", "--build", dir / "build"});
  CHECK(run_ok(match + Words{dir / "build"}) == right);
}

} // namespace sprof::test
