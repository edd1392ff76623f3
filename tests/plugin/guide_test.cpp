// The commands of docs/guide.md, run as they are written.
#include "ir/shop.h"

namespace sprof::test {
namespace {

// The shell blocks between a "## " heading and the next.
std::string commands_under(const std::string &heading) {
  std::string page = read_file(source_path("docs/guide.md"));
  size_t start = page.find("\n## " + heading + '\n');
  REQUIRE(start != std::string::npos);
  std::string section = page.substr(start, page.find("\n## ", start + 1) - start);

  constexpr std::string_view kOpening = "```sh\n";
  std::string commands;
  for (size_t at = 0; (at = section.find(kOpening, at)) != std::string::npos;) {
    at += kOpening.size();
    commands += section.substr(at, section.find("```", at) - at);
  }
  return commands;
}

// Few test machines record branches, so stored recordings stand in for perf and its converters.
constexpr const char *kPrelude = R"(set -euo pipefail
cd "$0"
PATH=$1/bin:$PATH plugin=$1/lib/sprof-plugin.so example=$2
clang() { clang-22 "$@"; }
perf() { :; }
llvm-profgen() { cp "$example/recordings/large.prof" monday.prof; }
create_gcov() { sprof-merge "$example/recordings/large.prof" --format gcov -o monday.afdo; }
)";

std::string follow(const TempDir &dir, const char *example, const std::string &script) {
  return run_ok(
      {"bash", "-c", kPrelude + script, dir.path(), build_path(""), source_path(example)});
}

uint64_t total_of(const std::string &profile, const char *function) {
  Reader reader = require_ok(Reader::open(profile));
  return require_some(require_ok(reader.load(function))).total();
}

uint64_t recorded_total() {
  std::filesystem::path folder = source_path("examples/cmake-helper/recordings");
  return total_of(folder / "large.prof", "main") + total_of(folder / "small.prof", "main");
}

} // namespace

TEST_CASE("the guide's commands for clang work", "[guide]") {
  TempDir dir;
  std::filesystem::create_directory(dir / "build");
  dir.write("build/compile_commands.json",
            R"([{"directory": ")" + dir.path().string() +
                R"(", "file": "app.c", "command": "clang-22 -O2 -c app.c"}])");
  std::string out = follow(dir, "examples/cmake-helper",
                           "cp \"$example/collatz.c\" app.c\n"
                           "cp \"$example/recordings/small.prof\" tuesday.prof\n" +
                               commands_under("clang") + "./app 10");
  CHECK(out.ends_with("9 takes 19 steps\n"));
  CHECK(total_of(dir / "app.prof", "main") == recorded_total());
  CHECK(total_of(dir / "app.slice", "main") == recorded_total());
}

TEST_CASE("the guide's commands for GCC work", "[guide]") {
  TempDir dir;
  std::string out =
      follow(dir, "examples/cmake-helper",
             "cp \"$example/collatz.c\" app.c\n"
             "sprof-merge \"$example/recordings/small.prof\" --format gcov -o tuesday.afdo\n" +
                 commands_under("GCC") + "./app 10");
  CHECK(out.ends_with("9 takes 19 steps\n"));
  CHECK(total_of(dir / "app.afdo", "main") ==
        total_of(dir / "monday.afdo", "main") + total_of(dir / "tuesday.afdo", "main"));
}

TEST_CASE("the guide's commands for Cargo work", "[guide]") {
  if (!has_fitting_rustc() || run({"env", "cargo", "--version"}).status != 0)
    return report_skip("needs cargo, and a rustc on LLVM 17 to 22");
  TempDir dir;
  dir.write("Cargo.toml", "[package]\nname = 'belfry'\nversion = '2.0.0'\nedition = '2021'\n"
                          "[lib]\npath = 'lib.rs'\n");
  follow(dir, "tests/data/cases/rust-hash-changed",
         "cp \"$example/lib.rs\" .\ncp \"$example/old.prof\" all.prof\n" + commands_under("Cargo"));

  // The hottest record now has the name of a symbol in the optimised library.
  Reader repaired = require_ok(Reader::open(dir / "app.prof"));
  std::string name = repaired.names()[require_ok(repaired.load(FunctionIndex{0})).name()].str();
  CHECK_FALSE(contains(read_file(dir / "all.prof"), name));
  CHECK(contains(read_file(dir / "target/release/libbelfry.rlib"), name));
}

} // namespace sprof::test
