#include "support/testing.h"

#include <sstream>

using namespace sprof;
using namespace sprof::test;
namespace fs = std::filesystem;

namespace {

const std::string kProfile = source_path("tests/data/cases/nested-rename-on-demand/old.extbin");

std::vector<std::string> lines_of(const std::string &text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line);
  return lines;
}

// A quotation may be indented differently from its source.
std::string unindented(const std::string &line) {
  return line.substr(std::min(line.find_first_not_of(' '), line.size())) + '\n';
}

// The C, C++ and Rust blocks of a page, cut where a line "// ..." marks an omission.
std::vector<std::string> quotations(const fs::path &page) {
  std::vector<std::string> found;
  bool inside = false;
  for (const std::string &raw : lines_of(read_file(page))) {
    std::string line = unindented(raw);
    bool opens =
        line == "```c\n" || line == "```cpp\n" || line == "```c++\n" || line == "```rust\n";
    if (line.starts_with("```"))
      inside = opens;
    if (opens || (inside && line == "// ...\n"))
      found.emplace_back();
    else if (inside)
      found.back() += line;
  }
  return found;
}

} // namespace

TEST_CASE("code in the docs is quoted from the examples") {
  std::string examples;
  for (const fs::path &file : fs::recursive_directory_iterator(source_path("examples")))
    if (fs::is_regular_file(file))
      for (const std::string &line : lines_of(read_file(file)))
        examples += unindented(line);

  size_t count = 0;
  for (const char *folder : {"", "docs"}) {
    for (const fs::path &page : fs::directory_iterator(source_path(folder))) {
      if (page.extension() != ".md")
        continue;
      for (const std::string &quotation : quotations(page)) {
        CAPTURE(page, quotation);
        CHECK(contains(examples, quotation));
        count++;
      }
    }
  }
  CHECK(count > 0);
}

TEST_CASE("the C and C++ examples run") {
  CHECK(run_ok({build_path("bin/example-print_function"), kProfile, "_Z4brewi"}) ==
        "brew(int)\n  line +0: 500\n  line +1: 500\ngrind(int)\n  line +0: 500\n  line +1: 500\n");
  CHECK(run_ok({build_path("bin/example-match_rename"), kProfile}) ==
        "brew(long) has 2000 samples\n");
  TempDir dir;
  CHECK(run_ok({build_path("bin/example-c_api"), dir / "c.prof"}) == "line +1: 2000\n");
}

TEST_CASE("the first program lists hot functions, and prints an error") {
  TempDir dir;
  std::string program = build_path("bin/example-first_program");
  std::string profile = dir.write("a.prof", "hot:2000:1\n 1: 1000\n 2: 1000\ncold:1:1\n 1: 1\n");
  CHECK(run_ok({program, profile}) == "a count of 1000 or more is hot\nhot: 2\n");
  CHECK(contains(run({program, dir / "missing.prof"}).err, "missing.prof"));
}

TEST_CASE("the programs of api.md build, merge, repair and slice") {
  TempDir dir;
  auto example = [](const std::string &name) { return build_path("bin/example-" + name); };
  auto text_in = [](const std::string &path) { return to_text(require_ok(Reader::open(path))); };
  run_ok({example("build_profile"), dir / "built"});
  CHECK(read_file(dir / "built") == "serve:500:10\n 1: 500 brew:500\n");

  std::string more = dir.write("more", "serve:100:1\n 1: 100\nrare:1:1\n 1: 1\n");
  run_ok({example("merge_and_trim"), dir / "built", more, dir / "merged"});
  CHECK(text_in(dir / "merged") == "serve:350:6\n 1: 350 brew:250\n");

  auto with_callee = [&](const std::string &brew) {
    return dir.write(brew, "serve:900:1\n 1: 900 " + brew + ":900\n" + brew +
                               ":900:900\n 1: 900 pour:900\npour:900:900\n 1: 900\n");
  };
  CHECK(run_ok({example("repair_profile"), with_callee("brew"), with_callee("brew_tea"),
                dir / "repaired"}) == "brew is now brew_tea\n");
  CHECK(text_in(dir / "repaired") == text_in(dir / "brew_tea"));

  Run sliced = run({example("c_slice"), dir / "brew"});
  CHECK(sliced.err == "line +3: 900\n");
  CHECK(contains(text_in(dir.write("slice", sliced.out)), "brew_tea:900:900\n 3: 900 pour:900\n"));
}

TEST_CASE("print_function finds a static function in a probe profile") {
  TempDir dir;
  std::string program = build_path("bin/example-print_function");
  std::string profile = dir.write("a.prof", R"(_ZL4brewi.__uniq.1234:7:1
 1: 7
 !CFGChecksum: 9
)");
  for (const char *name : {"_ZL4brewi", "brew", "brew(int)"}) {
    CAPTURE(name);
    CHECK(contains(run_ok({program, profile, name}), "line +1: 7"));
  }
  CHECK(contains(run({program, profile, "absent"}).err, "has no record"));
}

TEST_CASE("the Rust example runs on the shared library") {
  if (SPROF_INSTRUMENTED || run({"sh", "-c", "command -v rustc"}).status != 0)
    return report_skip("needs rustc and a library without instrumentation");
  TempDir dir;
  std::string lib = build_path("lib");
  run_ok({"rustc", "--edition=2021", "-Dwarnings", source_path("examples/c_api.rs"), "-L", lib,
          "-Clink-arg=-Wl,-rpath," + lib, "-o", dir / "c_api"});
  CHECK(run_ok({dir / "c_api", kProfile, "_Z4brewi", "absent"}) ==
        "_Z4brewi: 2000 samples\nabsent: never sampled\n");
  CHECK(contains(run({dir / "c_api", dir / "missing.prof"}).err, "missing.prof"));
}

TEST_CASE("the demo gives the renamed function its counts back, with perf or without") {
  if (!SPROF_HAS_MATCH_TOOL)
    return report_skip("needs sprof-match");
  bool is_perf_allowed = GENERATE(false, true);
  if (is_perf_allowed && !can_record())
    return;
  TempDir dir;
  if (!is_perf_allowed)
    std::filesystem::permissions(dir.write("perf", "#!/bin/sh\nexit 1\n"),
                                 std::filesystem::perms::owner_all);
  std::string out = run_ok({"sh", "-c", R"(PATH=$0:$PATH "$1" "$2")", dir.path(),
                            source_path("examples/demo/run.sh"), build_path("")});
  CAPTURE(out);
  CHECK(
      contains(out, is_perf_allowed ? "inferred from where samples fell" : "perf_event_paranoid"));
  CHECK(contains(out, "count_edits() has no samples"));
  CHECK(contains(out, "count_edits() has an entry count of "));
  if (contains(out, "Install valgrind"))
    return report_skip("needs valgrind, to count instructions");
  std::istringstream last_row(out.substr(out.rfind("repaired.prof")));
  std::string profile;
  uint64_t instructions = 0;
  int percent_saved = 0;
  last_row >> profile >> instructions >> percent_saved;
  CHECK(percent_saved >= 5);
}

TEST_CASE("the shared library exports only sprof's names") {
  if (SPROF_INSTRUMENTED)
    return report_skip("instrumentation exports names of its own");
  std::vector<std::string> symbols = lines_of(run_ok(
      {"nm", "-DC", "--defined-only", "--format=just-symbols", build_path("lib/libsprof.so")}));
  CHECK(symbols.size() > 100);
  for (const std::string &symbol : symbols) {
    CAPTURE(symbol);
    CHECK((symbol.starts_with("sprof") || contains(symbol, " for sprof::")));
  }
}

TEST_CASE("the shared library works beside another libLLVM, on several threads") {
  std::vector<std::string> command = {build_path("bin/beside-llvm")};
  if (!fs::exists(command[0]))
    return report_skip("needs a second version of libLLVM");
  std::string expected;
  for (const char *file :
       {"generated/context-sensitive.prof", "generated/context-sensitive-md5.prof",
        "generated/pre-inlined.prof", "cases/rewrite-keeps-extras/full.extbin",
        "cases/dotted-helper/old.prof"}) {
    command.push_back(source_path("tests/data") / file);
    std::string digest = Name(guid_of(to_text(require_ok(Reader::open(command.back()))))).str();
    expected += digest + '\n' + digest + '\n';
  }
  CHECK(run_ok(command) == expected + "brew(int)\n");
}
