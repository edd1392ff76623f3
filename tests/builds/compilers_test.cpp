// From a real recording to the counts that arrive after an edit, with each compiler that is
// installed. docs/builds.md has the table.
#include "binary/sample.h"
#include "sprof/ir.h"
#include "sprof/machine_code.h"

#include <fstream>
#include <map>
#include <regex>
#include <sstream>

namespace sprof::test {
namespace {

constexpr const char *kSource = R"(volatile unsigned sink;
namespace {
struct Mixer {
  unsigned state;
  unsigned add(unsigned n) { return state = state * 31 + n; }
};
} // namespace
__attribute__((noinline)) void note(unsigned n) { sink = n; }
__attribute__((noinline)) void warn(unsigned n) { sink = sink + n; }
__attribute__((noinline)) unsigned price(unsigned n) {
  Mixer mixer{n};/*new lines*/
  for (unsigned i = 0; i < n % 7 + 3; i++) {
    if (mixer.add(i) % 5 == 0)
      warn(i);
    note(mixer.state);
  }
  return mixer.state;
}
int main() {
  for (unsigned i = 0; i < 4000000; i++)
    note(price(i));
  return 0;
}
)";

constexpr const char *kRustSource = R"(static mut SINK: u32 = 0;
struct Mixer(u32);
impl Mixer {
    fn add(&mut self, n: u32) -> u32 {
        self.0 = self.0.wrapping_mul(31).wrapping_add(n);
        self.0
    }
}
#[inline(never)]
fn note(n: u32) { unsafe { std::ptr::addr_of_mut!(SINK).write_volatile(n) } }
#[inline(never)]
fn warn(n: u32) { unsafe { std::ptr::addr_of_mut!(SINK).write_volatile(!n) } }
#[inline(never)]
fn price(n: u32) -> u32 {
    let mut mixer = Mixer(n);/*new lines*/
    for i in 0..n % 7 + 3 {
        if mixer.add(i) % 5 == 0 {
            warn(i); }
        note(mixer.0);
    }
    mixer.0
}
fn main() {
    for i in 0..4000000 {
        note(price(i));
    }
}
)";

struct Toolchain {
  std::string compiler;
  Words flags;
  bool has_probes() const { return contains(flags.back(), "probe"); }
  bool is_gcc() const { return compiler.starts_with("gcc"); }
};

std::vector<Toolchain> toolchains() {
  std::vector<Toolchain> all;
  for (int release : {14, 16, 18, 19, 22, 23})
    for (const char *mode : {"-fdebug-info-for-profiling", "-fpseudo-probe-for-profiling"})
      all.push_back({"clang-" + std::to_string(release), {"-gline-tables-only", mode}});
  for (int release = 12; release <= 16; release++)
    all.push_back({"gcc-" + std::to_string(release), {"-g1"}});
  return all;
}

/// How often `quote` is entered, according to this IR.
uint64_t entry_count_of_quote(const std::string &ir) {
  std::smatch found;
  if (!std::regex_search(ir, found, std::regex(R"(\ndefine [^\n]*quote[^\n]*!prof (!\d+))")))
    return 0;
  std::regex entry("\n" + found[1].str() + R"( = !\{!"function_entry_count", i64 (\d+))");
  return std::regex_search(ir, found, entry) ? std::stoull(found[1]) : 0;
}

/// Renames `price` to `quote`, and moves most of its lines down by three.
std::string edit(const std::string &source) {
  return std::regex_replace(std::regex_replace(source, std::regex("price"), "quote"),
                            std::regex(R"(/\*new lines\*/)"), "\n\n\n");
}

/// kSource with its build, in a folder of its own.
class Project {
public:
  Project(const Toolchain &toolchain, const std::string &source)
      : is_gcc_(toolchain.is_gcc()),
        command_(Words{toolchain.compiler, "-O2", "-fno-exceptions", "app.cc"} + toolchain.flags) {
    dir.write("app.cc", source);
    compile({"-c"});
    run_ok({"gcc", dir / "app.o", "-o", program()});
    std::string words;
    for (const std::string &word : command_)
      words += word + " ";
    dir.write("compile_commands.json",
              R"([{"directory": ".", "file": "app.cc", "command": ")" + words + "-c\"}]");
  }

  std::string program() const { return dir / "app"; }
  /// The ways to give this code to sprof-match.
  std::vector<Words> forms() const { return {{"-p", dir.path()}, {program()}, {dir / "app.o"}}; }

  /// The highest count that the compiler gives to a block of `quote`, or to its entry.
  uint64_t count_of_quote(const std::string &profile) const {
    if (!is_gcc_)
      return entry_count_of_quote(
          compile({"-S", "-emit-llvm", "-o", "-", "-fprofile-sample-use=" + profile}));
    std::string code =
        compile({"-S", "-fauto-profile=" + profile, "-fdump-tree-optimized=/dev/stdout"});
    code = code.substr(code.find(";; Function quote"));
    code = code.substr(0, code.find("\n}"));
    uint64_t highest = 0;
    const std::regex count(R"(\[count: (\d+))");
    for (std::sregex_iterator each(code.begin(), code.end(), count), end; each != end; ++each)
      highest = std::max<uint64_t>(highest, std::stoull((*each)[1]));
    return highest;
  }

  TempDir dir;

private:
  std::string compile(const Words &flags) const {
    return run_ok(Words{"env", "-C", dir.path()} + command_ + flags);
  }

  bool is_gcc_;
  Words command_;
};

/// A rustc of each release that is on the PATH, by what it prints as its version.
std::map<std::string, std::string> rust_compilers() {
  std::map<std::string, std::string> compilers;
  std::istringstream paths(run({"bash", "-c", "type -ap rustc"}).out);
  for (std::string path; std::getline(paths, path);)
    if (Run version = run({path, "--version"}); version.status == 0)
      compilers.emplace(version.out, path);
  return compilers;
}

/// A Rust program, built with the flags that the guide gives for its compiler.
class Crate {
public:
  /// Cargo derives `metadata`, and rustc the hash in each symbol, from the package's version.
  Crate(const std::string &rustc, const std::string &source, const std::string &metadata) {
    auto takes = [&](const char *group, const char *flag) {
      return contains(run_ok({"env", "RUSTC_BOOTSTRAP=1", rustc, group, "help"}), flag);
    };
    command_ = {"env",
                "RUSTC_BOOTSTRAP=1",
                rustc,
                dir.write("app.rs", source),
                "-Copt-level=3",
                "-Cdebuginfo=1",
                "-Cmetadata=" + metadata,
                takes("-Z", "debuginfo-for-profiling") ? "-Zdebuginfo-for-profiling"
                                                       : "-Zdebug-info-for-profiling"};
    use_ = takes("-C", "profile-sample-use") ? "-Cprofile-sample-use=" : "-Zprofile-sample-use=";
    run_ok(command_ + Words{"-o", program()});
  }

  std::string program() const { return dir / "app"; }

  uint64_t count_of_quote(const std::string &profile) const {
    run_ok(command_ + Words{use_ + profile, "--emit=llvm-ir", "-o", dir / "app.ll"});
    return entry_count_of_quote(read_file(dir / "app.ll"));
  }

  TempDir dir;

private:
  Words command_;
  std::string use_;
};

std::string text_of(const std::string &profile) {
  return to_text(require_ok(Reader::open(profile)));
}

/// The record of the function whose name has `word`, without its first line.
std::string record_in(const std::string &text, const std::string &word) {
  std::smatch found;
  REQUIRE(std::regex_search(text, found, std::regex("(^|\n)[^ \n]*" + word + "[^\n]*((\n .*)*)")));
  return found[2];
}

} // namespace

TEST_CASE("each compiler's recording stays as it is, and follows an edit", "[compilers]") {
  Toolchain toolchain = GENERATE(from_range(toolchains()));
  CAPTURE(toolchain.compiler, toolchain.flags);
  if (!is_installed(toolchain.compiler))
    return;
  Project old(toolchain, kSource);
  std::string recording = old.dir / "perf.txt";
  std::string profile = old.dir / "old.prof";
  if (!record_branches({old.program()}, recording))
    return;
  run_ok({"sprof-gen", "--binary", old.program(), recording, "-o", profile});

  Project edited(toolchain, edit(kSource));
  // With probes, clang looks for renames itself.
  uint64_t unrepaired = toolchain.has_probes() ? 0 : edited.count_of_quote(profile);
  std::string repaired = old.dir / "new.prof";
  Words output = {"-o", repaired, "--format", toolchain.is_gcc() ? "gcov" : "extbinary"};
  for (size_t form = 0; form < old.forms().size(); form++) {
    CAPTURE(old.forms()[form]);
    CHECK(
        contains(run_ok(Words{"sprof-match", profile} + old.forms()[form] + output), " 0.0% of "));
    CHECK(text_of(repaired) == text_of(profile));

    Run repair = run(Words{"sprof-match", profile} + edited.forms()[form] + output);
    CHECK((repair.status == 0 && repair.err.empty()));
    CHECK_FALSE(contains(text_of(repaired), "price"));
    CHECK(edited.count_of_quote(repaired) > unrepaired + 10);
    if (!toolchain.has_probes())
      CHECK(std::regex_search(record_in(text_of(repaired), "quote"),
                              std::regex(R"(\n 8(\.\d+)?: \d+ _Z4notej:)")));
  }
}

TEST_CASE("each rustc's recording stays as it is, and follows an edit", "[compilers]") {
  std::map<std::string, std::string> compilers = rust_compilers();
  if (compilers.size() < 2)
    report_skip("fewer than two releases of rustc are on the PATH");
  for (const auto &[version, rustc] : compilers) {
    INFO(version);
    Crate old(rustc, kRustSource, "first");
    std::string recording = old.dir / "perf.txt";
    std::string profile = old.dir / "old.prof";
    std::string repaired = old.dir / "new.prof";
    if (!record_branches({old.program()}, recording))
      return;
    run_ok({"sprof-gen", "--binary", old.program(), recording, "-o", profile});
    CHECK(contains(run_ok({"sprof-match", profile, old.program(), "-o", repaired}), " 0.0% of "));
    CHECK(text_of(repaired) == text_of(profile));

    Crate edited(rustc, edit(kRustSource), "second");
    Run repair = run({"sprof-match", profile, edited.program(), "-o", repaired});
    CHECK((repair.status == 0 && repair.err.empty()));
    CHECK_FALSE(contains(text_of(repaired), "price"));
    CHECK(edited.count_of_quote(profile) == 0);
    CHECK(edited.count_of_quote(repaired) > 10);
    CHECK(std::regex_search(record_in(text_of(repaired), "quote"),
                            std::regex(R"(\n 8(\.\d+)?: \d+ \S*4note\S*:)")));
  }
}

TEST_CASE("a profile that IR has described adds up with a new recording of its build",
          "[compilers]") {
  Project project({llvm_tool("clang"), {"-gline-tables-only", "-fdebug-info-for-profiling"}},
                  kSource);
  const TempDir &dir = project.dir;
  if (!record_branches({project.program()}, dir / "perf.txt"))
    return;
  run_ok({"sprof-gen", "--binary", project.program(), dir / "perf.txt", "-o", dir / "new.prof"});
  run_ok({"sprof-match", dir / "new.prof", "-p", dir.path(), "-o", dir / "kept.prof"});
  run_ok({"sprof-merge", dir / "kept.prof", dir / "new.prof", "-o", dir / "sum.prof"});
  run_ok({"sprof-merge", dir / "new.prof", dir / "new.prof", "-o", dir / "twice.prof"});
  run_ok({"sprof-dump", "--check", dir / "sum.prof"});
  CHECK(text_of(dir / "sum.prof") == text_of(dir / "twice.prof"));
}

TEST_CASE("a binary that is newer than a recording without build ids gets a warning",
          "[compilers]") {
  Project project({"gcc", {"-g1"}}, kSource);
  std::string recording = project.dir / "perf.txt";
  if (!record_branches({project.program()}, recording))
    return;
  auto warnings = [&] {
    return require_ok(generate_profile(project.program(), {recording})).recordings.warnings;
  };
  CHECK(warnings().empty());
  std::filesystem::last_write_time(project.program(), std::filesystem::last_write_time(recording) +
                                                          std::chrono::seconds(1));
  CHECK(contains(warnings().at(0), "written after this recording"));
}

TEST_CASE("an object for another processor is read as its own compiler made it", "[compilers]") {
  if (!is_installed("aarch64-linux-gnu-gcc"))
    return;
  TempDir dir;
  dir.write("app.c", "void arm(void), other(void);\nint main(void) {\n\n#ifdef __aarch64__\n  "
                     "arm();\n#else\n  other();\n#endif\n  return 0;\n}\n");
  dir.write(
      "compile_commands.json",
      R"([{"directory": ".", "file": "app.c", "command": "aarch64-linux-gnu-gcc -O2 -fconserve-stack -c app.c"}])");
  std::string old = dir.write("old.prof", "main:270:90\n 0: 90\n 2: 90 arm:90\n 6: 90\n");
  CHECK(run_ok({"sprof-match", old, "-p", dir.path(), "--format", "text", "-o", "-"}) ==
        "main:270:90\n 0: 90\n 3: 90 arm:90\n 8: 90\n");
}

TEST_CASE("a damaged object is described or refused, and one without lines is passed over",
          "[compilers]") {
  Project project(GENERATE(Toolchain{"gcc", {"-g1", "-gz"}},
                           Toolchain{llvm_tool("clang"), {"-g", "-fpseudo-probe-for-profiling"}}),
                  kSource);
  std::string object = read_file(project.dir / "app.o");
  REQUIRE(require_ok(describe_machine_code(object, "app.o")).coverage == Coverage::Whole);
  size_t refused = 0;
  for (size_t at = 0; at < object.size(); at += 3) {
    std::string damaged = object;
    damaged[at] = static_cast<char>(~damaged[at]);
    refused += describe_machine_code(damaged, "app.o").ok() ? 0 : 1;
  }
  CHECK(refused != 0);

  Project bare({"gcc", {"-g0"}}, kSource);
  Run match =
      run({"sprof-match", bare.dir.write("old.prof", "main:1:1\n 1: 1\n"), bare.dir / "app.o"});
  CHECK(contains(match.err, "app.o: it has no line tables"));
}

TEST_CASE("a mapped program that changes while it is described is an error", "[compilers]") {
  Project project({"gcc", {"-g1"}}, kSource);
  ir::Inputs inputs{
      .paths = {project.program()}, .describe_machine_code = describe_machine_code, .file = {}};
  CHECK(require_ok(ir::read_program(inputs, {})).modules == 1);
  inputs.file.on_map = [](const std::string &name, int) {
    std::ofstream(name, std::ios::app) << "more";
    return nullptr;
  };
  CHECK(contains(require_error(ir::read_program(inputs, {})).what, "overwritten"));
}

TEST_CASE("probes are never added to the IR of another clang", "[compilers]") {
  if (!is_installed("clang-14"))
    return;
  TempDir dir;
  run_ok({"clang-14", "-O2", "-gline-tables-only", "-fpseudo-probe-for-profiling", "-c",
          "-emit-llvm", "-Xclang", "-disable-llvm-passes", dir.write("app.cc", kSource), "-o",
          dir / "app.bc"});
  Run match = run({"sprof-match", dir.write("old.prof", "main:1:1\n 1: 1\n !CFGChecksum: 7\n"),
                   dir / "app.bc"});
  CHECK(match.status == 1);
  CHECK(contains(match.err, "only the release of clang that made it can number them"));
}

TEST_CASE("the bitcode of a later LLVM is refused with the remedy", "[compilers]") {
  std::string later = "clang-" + std::to_string(std::stoi(llvm_version()) + 1);
  if (!is_installed(later))
    return;
  TempDir dir;
  run_ok({later, "-O2", "-g", "-c", "-flto", dir.write("app.cc", kSource), "-o", dir / "app.o"});
  Run match = run({"sprof-match", dir.write("old.prof", "main:1:1\n 1: 1\n"), dir / "app.o"});
  CHECK(contains(match.err, "give the linked program, or -p BUILD_DIR"));
}

} // namespace sprof::test
