// GCC and rustc take a profile of their own build, and the program gains from it.
#include "binary/sample.h"

#include <filesystem>
#include <regex>

using namespace sprof;
using namespace sprof::test;

namespace {

// `step` is too large to inline unless the compiler knows that the call is hot.
constexpr std::string_view kCProgram = R"(#include <stdlib.h>
volatile unsigned sink;
#define FOUR(x) x x x x
unsigned step(unsigned value, unsigned rare) {
  if (value == rare) {
    FOUR(FOUR(sink = sink * value + 1;))
  }
  return value * 31 + 7;
}
int main(int argc, char **argv) {
  unsigned value = step(argc, 0);
  for (long left = atol(argv[1]); left > 0; left--)
    value = step(value, argc);
  sink = value;
}
)";

constexpr std::string_view kRustProgram = R"(use std::hint::black_box;
macro_rules! four { ($x:expr) => { $x; $x; $x; $x } }
fn step(value: u32, rare: u32) -> u32 {
    if value == rare {
        four!({ four!({ four!(black_box(value)); }); });
    }
    value.wrapping_mul(31).wrapping_add(7)
}
fn main() {
    let rounds: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let rare = black_box(2);
    let mut value = step(black_box(1), black_box(0));
    for _ in 0..rounds {
        value = step(value, rare);
    }
    println!("{value}");
}
)";

constexpr const char *kRecordedRounds = "50000000";

uint64_t count_instructions(const std::string &program) {
  // valgrind cannot read every compiler's debug information.
  run_ok({"strip", program, "-o", program + ".bare"});
  Run counted = run({"valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null",
                     program + ".bare", "1000000"});
  std::smatch match;
  REQUIRE(std::regex_search(counted.err, match, std::regex("Collected : ([0-9]+)")));
  return std::stoull(match[1]);
}

void write_cargo_package(const TempDir &dir) {
  dir.write("Cargo.toml", "[package]\nname = 'app'\nversion = '1.0.0'\nedition = '2021'\n"
                          "[[bin]]\nname = 'app'\npath = 'main.rs'\n");
  dir.write("main.rs", kRustProgram);
}

/// Returns the program.
std::string cargo_build(const TempDir &dir, const std::string &debug, const std::string &flags) {
  run_ok({"env", "-C", dir.path(), "-u", "CARGO_ENCODED_RUSTFLAGS", "CARGO_TARGET_DIR=target",
          "RUSTC_BOOTSTRAP=1", "CARGO_PROFILE_RELEASE_DEBUG=" + debug, "RUSTFLAGS=" + flags,
          "cargo", "build", "--release", "--offline"});
  return dir / "target/release/app";
}

} // namespace

TEST_CASE("GCC takes a profile of its own build, and the program runs fewer instructions",
          "[gcc]") {
  TempDir dir;
  Words build = gcc_with_lines() + Words{dir.write("app.c", kCProgram), "-o", dir / "app"};
  run_ok(build);
  if (!is_installed("valgrind") ||
      !record_branches({dir / "app", kRecordedRounds}, dir / "run.txt"))
    return;
  run_ok({"sprof-gen", "--binary", dir / "app", dir / "run.txt", "-o", dir / "app.afdo"});
  CHECK(require_ok(Reader::open(dir / "app.afdo")).format() == Format::Gcov);
  uint64_t plain = count_instructions(dir / "app");

  // The flag turns on other optimisations too, so the profile must also beat one that says nothing.
  require_ok(
      write_profile(parse("other:1:1\n 1: 1\n"), dir / "none.afdo", {.format = Format::Gcov}));
  run_ok(build + Words{"-fauto-profile=" + dir / "none.afdo"});
  uint64_t without_counts = count_instructions(dir / "app");
  run_ok(build + Words{"-fauto-profile=" + dir / "app.afdo"});
  CHECK(count_instructions(dir / "app") < std::min(plain, without_counts) * 95 / 100);
}

TEST_CASE("GCC 12 gets a higher head count only for a statement before a loop on its line",
          "[gcc]") {
  if (!is_installed("gcc-12"))
    return;
  TempDir dir;
  std::string source = dir.write("app.c", R"(volatile long sink;
__attribute__((noipa)) long rounds(void) { return 1000; }
__attribute__((noipa)) void starts_with_a_call(void) {
  for (long left = rounds(); left > 0; left--)
    sink = left;
}
__attribute__((noipa)) void has_its_test_copied(volatile long *left) {
  while (1) {
    if (*left == 0)
      return;
    sink = --*left;
  }
}
int main(void) {
  for (int i = 0; i < 50000; i++) {
    long left = rounds();
    starts_with_a_call();
    has_its_test_copied(&left);
  }
}
)");
  run_ok({"gcc-12", "-O2", "-g1", source, "-o", dir / "app"});
  if (!record_branches({dir / "app"}, dir / "run.txt"))
    return;
  Profile profile = require_ok(generate_profile(dir / "app", {dir / "run.txt"})).profile;
  auto head_share_of = [&](const char *name) {
    std::optional<FunctionIndex> index = profile.find(Name(name));
    REQUIRE(index);
    return double(profile[*index].head()) / double(profile[*index].total());
  };
  CHECK(head_share_of("starts_with_a_call") > 0.3);
  CHECK(head_share_of("has_its_test_copied") < 0.1);
}

TEST_CASE("a profile for GCC has its names for clones and private functions", "[gcc]") {
  Sample sample(gcc_with_lines() + Words{"-fipa-cp-clone"},
                {"int main(",
                 "static OUTLINE unsigned scale(unsigned a, unsigned b) { return sink * a / b; }\n"
                 "unsigned scaled(unsigned a) { return scale(a, 10) + 1; }\nint main("});
  REQUIRE(contains(run_ok({"nm", sample.program()}), "_ZL5scalejj.constprop."));
  Profile profile = sample.profile();
  CHECK(profile.find("_ZL3mixj").has_value());
  CHECK(profile[require_some(profile.find("_ZL5scalejj"))].head() > 0);
  CHECK_FALSE(profile.has_descriptions());
}

TEST_CASE("each GCC gets its version of gcov, and discriminators if it looks them up", "[gcc]") {
  // The producer is all that tells the releases apart, and this one's text stays as long.
  auto [version, keeps_them, gcov_version] = GENERATE(table<std::string, bool, uint32_t>(
      {{"11", false, 1}, {"12", false, 2}, {"13", true, 2}, {"16", true, 3}}));
  CAPTURE(version);
  Sample sample(gcc_with_lines());
  std::string bytes = read_file(sample.program());
  for (size_t at = 0; (at = bytes.find("GNU C++", at)) != std::string::npos; at++)
    bytes.replace(bytes.find(' ', at + sizeof "GNU ") + 1, version.size(), version);
  sample.dir().write("program", bytes);

  GeneratedProfile made = require_ok(generate_profile(sample.program(), {sample.walk()}));
  CHECK(std::regex_search(to_text(made.profile), std::regex("\n +[0-9]+\\.[0-9]+: ")) ==
        keeps_them);
  CHECK(made.profile.traits().gcov_version == gcov_version);
}

TEST_CASE("a Cargo project takes its profile, and runs fewer instructions", "[rust]") {
  if (!is_installed("cargo") || !is_installed("valgrind"))
    return;
  TempDir dir;
  write_cargo_package(dir);
  std::string program = cargo_build(dir, "2", "");
  if (!record_branches({program, kRecordedRounds}, dir / "run.txt"))
    return;
  run_ok({"sprof-gen", "--binary", program, dir / "run.txt", "-o", dir / "app.prof"});
  uint64_t plain = count_instructions(program);
  cargo_build(dir, "2", "-Zprofile-sample-use=" + dir / "app.prof");
  CHECK(count_instructions(program) < plain * 9 / 10);
}

TEST_CASE("Rust with only line tables is refused with Cargo's setting", "[rust]") {
  if (!is_installed("cargo"))
    return;
  if (!contains(run({"rustc", "-Chelp"}).out, "line-tables-only")) {
    report_skip("this rustc has no debug = \"line-tables-only\"");
    return;
  }
  TempDir dir;
  write_cargo_package(dir);
  std::string program = cargo_build(dir, "line-tables-only", "");
  if (!record_branches({program, kRecordedRounds}, dir / "run.txt"))
    return;
  std::string error = require_error(generate_profile(program, {dir / "run.txt"})).message();
  CHECK(contains(error, "no linkage names"));
  CHECK(contains(error, "debug = \"limited\""));
}
