// However the debug information is stored, the profile is the same. Where it will not do, the error
// says what will.
#include "binary/sample.h"

#include <filesystem>
#include <random>

using namespace sprof;
using namespace sprof::test;
namespace fs = std::filesystem;

namespace {

std::string error_from(const std::string &path, const binary::OpenOptions &options = {}) {
  return require_error(binary::Binary::open(path, options)).message();
}

std::string text_from(const Sample &sample, const std::string &recording,
                      const GenerateOptions &options = {}) {
  return to_text(require_ok(generate_profile(sample.program(), {recording}, options)).profile);
}

/// Moves the debug information and the symbols to the file that it returns.
std::string split_off(const Sample &sample, bool link) {
  std::string debug_file = sample.dir() / "program.debug";
  run_ok({"objcopy", "--only-keep-debug", sample.program(), debug_file});
  run_ok({"strip", sample.program()});
  if (link)
    run_ok({"objcopy", "--add-gnu-debuglink=" + debug_file, sample.program()});
  return debug_file;
}

} // namespace

TEST_CASE("each form of DWARF gives the same profile", "[debug]") {
  Words compiler = GENERATE(clang_with_lines(), gcc_with_lines());
  std::string expected = to_text(Sample(compiler + Words{"-g"}).profile());
  REQUIRE(contains(expected, "_ZN5StackIjE4pushEj"));
  for (const Words &flags : {Words{"-gdwarf-4"}, Words{"-g", "-gdwarf64"}, Words{"-g", "-gz"},
                             Words{"-g", "-Wl,--compress-debug-sections=zstd"},
                             Words{"-gdwarf-4", "-gsplit-dwarf"}, Words{"-g", "-gsplit-dwarf"}}) {
    CAPTURE(compiler, flags);
    CHECK(to_text(Sample(compiler + Words{"-g"} + flags).profile()) == expected);
  }
}

TEST_CASE("GCC's link-time optimisation keeps names and inlinees", "[debug]") {
  std::string text = to_text(Sample(gcc_with_lines() + Words{"-flto"}).profile());
  CHECK(contains("\n" + text, "\n_Z9interpretj:"));
  CHECK(contains(text, ": _ZN5StackIjE4pushEj:"));
}

TEST_CASE("split DWARF is found in a package, or asked for", "[debug]") {
  Sample sample(clang_with_lines() + Words{"-g", "-gsplit-dwarf"});
  std::string recording = sample.walk();
  std::string expected = text_from(sample, recording);
  std::string package = sample.dir() / "elsewhere.dwp";
  run_ok({llvm_tool("llvm-dwp"), "-e", sample.program(), "-o", package});
  for (const char *name : {"program-main.dwo", "program-other.dwo"})
    REQUIRE(fs::remove(sample.dir() / name));

  std::string error = require_error(generate_profile(sample.program(), {recording})).message();
  CHECK(contains(error, "program-main.dwo is missing"));
  CHECK(contains(error, "program.dwp"));
  CHECK(text_from(sample, recording, {.dwp_file = package}) == expected);
  fs::rename(package, sample.program() + ".dwp");
  CHECK(text_from(sample, recording) == expected);
  CHECK(contains(error_from(sample.program(), {.dwp_file = package}), "elsewhere.dwp"));
}

TEST_CASE("a separate debug file is found by its link, or named", "[debug]") {
  Words command = GENERATE(clang_with_lines(), clang_with_probes(),
                           gcc_with_lines() + Words{"-Wl,--build-id=none"});
  CAPTURE(command);
  Sample sample(command);
  std::string recording = sample.walk();
  std::string expected = text_from(sample, recording);
  std::string debug_file = split_off(sample, /*link=*/true);
  CHECK(text_from(sample, recording) == expected);

  std::string moved = sample.dir() / "moved";
  fs::rename(debug_file, moved);
  CHECK(contains(error_from(sample.program()), "moved to program.debug"));
  CHECK(text_from(sample, recording, {.debug_file = moved}) == expected);
  CHECK(contains(error_from(moved), "only debug information"));

  Sample other(command, {"* 31", "* 33"});
  fs::copy(split_off(other, /*link=*/false), debug_file);
  CHECK(contains(error_from(sample.program()), "of another build"));
  CHECK(contains(error_from(sample.program(), {.debug_file = debug_file}), "another build"));
}

TEST_CASE("a separate debug file is found by its build id", "[debug]") {
  Sample sample(clang_with_lines() + Words{"-Wl,--build-id=0xabcdef01"});
  fs::create_directories(sample.dir() / ".build-id/ab");
  fs::rename(split_off(sample, /*link=*/false), sample.dir() / ".build-id/ab/cdef01.debug");
  binary::Binary binary =
      require_ok(binary::Binary::open(sample.program(), {.debug_folder = sample.dir().path()}));
  CHECK(binary.build_id() == "abcdef01");
  CHECK(function_named(binary, "_Z9interpretj").debug_entry.has_value());
}

TEST_CASE("what dwz moved to a shared file is read from there", "[debug]") {
  if (!is_installed("dwz"))
    return;
  Sample sample(gcc_with_lines() + Words{"-g"});
  std::string recording = sample.walk();
  std::string expected = text_from(sample, recording);
  fs::copy(sample.program(), sample.dir() / "twin");
  run_ok({"dwz", "-m", sample.dir() / "shared", sample.program(), sample.dir() / "twin"});
  CHECK(text_from(sample, recording) == expected);
  fs::remove(sample.dir() / "shared");
  CHECK(contains(error_from(sample.program()), "shared, which is missing"));
}

TEST_CASE("a binary without line tables gets the flags of its compiler", "[debug]") {
  CHECK(contains(error_from(Sample({llvm_tool("clang"), "-O2"}).program()),
                 "no line tables: build it with -gline-tables-only -fdebug-info-for-profiling"));
  CHECK(
      contains(error_from(Sample({"gcc", "-O2"}).program()), "no line tables: build it with -g1"));
  Words command = GENERATE(clang_with_lines(), clang_with_probes());
  CHECK(contains(error_from(Sample(command + Words{"-s"}).program()), "it is stripped"));
}

TEST_CASE("C++ without linkage names is refused with the flag that adds them", "[debug]") {
  Sample sample({llvm_tool("clang"), "-O2", "-gline-tables-only"});
  std::string error = require_error(generate_profile(sample.program(), {sample.walk()})).message();
  CHECK(contains(error, "no linkage names"));
  CHECK(contains(error, "-fdebug-info-for-profiling"));
}

TEST_CASE("samples in a file that was built without line tables get a warning", "[debug]") {
  Sample sample(clang_with_lines(), {"OUTLINE unsigned sum(const",
                                     "__attribute__((nodebug)) OUTLINE unsigned sum(const"});
  if (!record_branches({sample.program(), "20000"}, sample.dir() / "run.txt"))
    return;
  GeneratedProfile made =
      require_ok(generate_profile(sample.program(), {sample.dir() / "run.txt"}));
  REQUIRE(made.warnings.size() == 1);
  CHECK(contains(made.warnings[0], "such as sum(unsigned char const*, unsigned int)"));
  CHECK(contains(made.warnings[0], "no line tables"));
}

TEST_CASE("what is no linked program is refused by name", "[debug]") {
  TempDir dir;
  CHECK(contains(error_from(dir.write("script", "#!/bin/sh\n")), "a script"));
  CHECK(contains(error_from(dir.write("perf.data", "PERFILE2........")), "a recording"));
  CHECK(contains(error_from(dir.write("lib.a", "!<arch>\n")), "an archive"));
  CHECK(contains(error_from(dir.write("empty", "")), "not an ELF file"));

  auto built = [&](const Words &flags, std::string_view source = "int f(void) { return 1; }") {
    run_ok(Words{llvm_tool("clang"), "-g", dir.write("f.c", source), "-o", dir / "f"} + flags);
    return error_from(dir / "f");
  };
  CHECK(contains(built({"-c"}), "not a linked file"));
  CHECK(contains(built({"-c", "--target=i686-linux-gnu"}), "only 64-bit"));
  CHECK(contains(built({"-c", "--target=riscv64-linux-gnu"}), "only x86-64 and AArch64"));
  CHECK(contains(built({"-shared"}, "__attribute__((section(\"__ksymtab\"))) int table = 1;"),
                 "llvm-profgen --kernel"));
}

TEST_CASE("a damaged binary gives a profile or an error that names it", "[debug]") {
  constexpr unsigned kTrials = 300;
  constexpr unsigned kBytesPerTrial = 8;
  Words command = GENERATE(clang_with_lines(), clang_with_probes(), gcc_with_lines(),
                           clang_with_lines() + for_aarch64());
  Sample sample(command);
  std::string recording = sample.walk(1, 30);
  std::string whole = read_file(sample.program());
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < kTrials; trial++) {
    CAPTURE(command, trial);
    std::string damaged = whole;
    for (unsigned i = 0; i < kBytesPerTrial; i++)
      damaged[random() % damaged.size()] = static_cast<char>(random());
    sample.dir().write("program", damaged);
    if (Result<GeneratedProfile> made = generate_profile(sample.program(), {recording}))
      CHECK(made->profile.function_count() > 0);
    else
      CHECK(contains(made.error().message(), "program"));
  }
}
