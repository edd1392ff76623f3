// The commands of docs/guide.md, run as they are written.
#include "ir/shop.h"

#include <regex>
#include <sstream>

namespace sprof::test {
namespace {

// The shell blocks between a "## " heading and the next.
std::vector<std::string> blocks_under(const std::string &heading) {
  std::string page = read_file(source_path("docs/guide.md"));
  size_t start = page.find("\n## " + heading + '\n');
  REQUIRE(start != std::string::npos);
  std::string section = page.substr(start, page.find("\n## ", start + 1) - start);

  constexpr std::string_view kOpening = "```sh\n";
  std::vector<std::string> blocks;
  for (size_t at = 0; (at = section.find(kOpening, at)) != std::string::npos;) {
    at += kOpening.size();
    blocks.push_back(section.substr(at, section.find("```", at) - at));
  }
  return blocks;
}

std::string commands_under(const std::string &heading) {
  std::string commands;
  for (const std::string &block : blocks_under(heading))
    commands += block;
  return commands;
}

// Tuesday's recording is a copy of Monday's.
constexpr const char *kPrelude = R"(set -euo pipefail
cd "$0"
PATH=$1/bin:$PATH plugin=$1/lib/sprof-plugin.so example=$2 llvm=$3
clang() { "clang-$llvm" "$@"; }
perf() { command perf --buildid-dir "$PWD/build-ids" "$@"; }
sprof-gen() { local out=${!#}; command sprof-gen "$@" && cp "$out" "${out/monday/tuesday}"; }
)";

std::string follow(const TempDir &dir, const char *example, const std::string &script) {
  return run_ok({"bash", "-c", kPrelude + script, dir.path(), build_path(""), source_path(example),
                 llvm_version()});
}

uint64_t total_of(const std::string &profile, const char *function) {
  Reader reader = require_ok(Reader::open(profile));
  return require_some(require_ok(reader.load(function))).total();
}

// A build that uses a profile also writes its IR, which shows the counts that rustc took from it.
constexpr const char *kCargoPrelude = R"(unset CARGO_TARGET_DIR CARGO_ENCODED_RUSTFLAGS
cargo() {
  local flags=$RUSTFLAGS
  if [[ $flags == *profile-sample-use* ]]; then flags+=" --emit=llvm-ir"; fi
  env RUSTFLAGS="$flags" cargo "$@"
}
)";

constexpr const char *kRustProgram = R"(#[inline(never)]
fn count_steps(mut n: u64) -> u64 {
    let mut steps = 0;
    while n != 1 {
        n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
        steps += 1;
    }
    steps
}

#[unchanged::keep]
fn main() {
    let mut sum = 0;
    for _ in 0..100 {
        for n in 1..5000 {
            sum += count_steps(unsafe { std::ptr::read_volatile(&n) });
        }
    }
    println!("{sum}");
}
)";

constexpr const char *kRustMacro = R"(use proc_macro::TokenStream;
#[proc_macro_attribute]
pub fn keep(_: TokenStream, item: TokenStream) -> TokenStream { item }
)";

// Version 1.0.0 of the package "app", which uses a procedural macro.
void write_cargo_package(const TempDir &dir) {
  dir.write("Cargo.toml", "[package]\nname = 'app'\nversion = '1.0.0'\nedition = '2021'\n"
                          "[[bin]]\nname = 'app'\npath = 'main.rs'\n"
                          "[dependencies]\nunchanged = { path = 'unchanged' }\n");
  dir.write("main.rs", kRustProgram);
  std::filesystem::create_directory(dir / "unchanged");
  dir.write("unchanged/Cargo.toml",
            "[package]\nname = 'unchanged'\nversion = '0.1.0'\nedition = '2021'\n"
            "[lib]\nproc-macro = true\npath = 'lib.rs'\n");
  dir.write("unchanged/lib.rs", kRustMacro);
}

// The first group of the first line that matches.
std::string find_in_lines(const std::string &text, const std::string &pattern) {
  std::regex regex(pattern);
  std::istringstream lines(text);
  std::smatch match;
  for (std::string line; std::getline(lines, line);)
    if (std::regex_search(line, match, regex))
      return match[1];
  FAIL("no line matches " << pattern);
  return {};
}

} // namespace

TEST_CASE("the guide's commands for clang work", "[guide]") {
  if (!can_record())
    return;
  TempDir dir;
  std::filesystem::create_directory(dir / "build");
  dir.write("build/compile_commands.json", R"([{"directory": ")" + dir.path().string() +
                                               R"(", "file": "app.c", "command": ")" +
                                               llvm_tool("clang") + R"( -O2 -c app.c"}])");
  std::string out =
      follow(dir, "examples/cmake-helper",
             "cp \"$example/collatz.c\" app.c\n" + commands_under("clang") + "./app 10");
  CHECK(out.ends_with("9 takes 19 steps\n"));
  uint64_t recorded_total = 2 * total_of(dir / "monday.prof", "main");
  CHECK(recorded_total > 0);
  CHECK(total_of(dir / "app.prof", "main") == recorded_total);
  CHECK(total_of(dir / "app.slice", "main") == recorded_total);
}

TEST_CASE("the guide's commands for GCC work", "[guide]") {
  if (!can_record())
    return;
  TempDir dir;
  std::string out =
      follow(dir, "examples/cmake-helper",
             "cp \"$example/collatz.c\" app.c\n" + commands_under("GCC") + "./app 10");
  CHECK(out.ends_with("9 takes 19 steps\n"));
  CHECK(total_of(dir / "app.afdo", "main") ==
        total_of(dir / "monday.afdo", "main") + total_of(dir / "tuesday.afdo", "main"));
}

TEST_CASE("the guide's commands for Cargo bring recorded counts to the next release", "[guide]") {
  if (run({"env", "cargo", "--version"}).status != 0)
    return report_skip("needs cargo");
  if (!can_record())
    return;
  TempDir dir;
  write_cargo_package(dir);

  std::vector<std::string> blocks = blocks_under("Cargo");
  REQUIRE(blocks.size() == 3);
  const std::string &settings = blocks[0], &record = blocks[1], &optimise = blocks[2];
  // The second release has new hashes and renames the function.
  std::string ir = follow(dir, "examples",
                          kCargoPrelude + settings + record + optimise +
                              "rm target/release/deps/*.ll\n"
                              "sed -i s/1.0.0/2.0.0/ Cargo.toml\n"
                              "sed -i s/count_steps/count_moves/ main.rs\n" +
                              optimise + "cat target/release/deps/app-*.ll");

  std::string recording = to_text(require_ok(Reader::open(dir / "monday.prof")));
  int64_t calls = std::stoll(find_in_lines(recording, R"(^_\S*count_steps[^:]*:\d+:(\d+)$)"));
  REQUIRE(calls > 0);
  std::string node = find_in_lines(ir, R"(^define .*3app11count_moves.* !prof (!\d+))");
  std::string entries = find_in_lines(ir, '^' + node + R"( = .*entry_count", i64 (-?\d+))");
  CHECK(std::stoll(entries) == calls + 1); // LLVM adds 1 to a sampled function's entry count.
}

} // namespace sprof::test
