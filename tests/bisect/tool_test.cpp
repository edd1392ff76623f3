// sprof-bisect, with shell scripts and a real compiler as its command.
#include "bisect/planted.h"
#include "toolbox/tools.h"

namespace sprof::test {
namespace {

struct Folder : TempDir {
  Folder() {
    write("good", numbered_functions(16, kGoodHead));
    write("bad", numbered_functions(16, kBadHead));
    std::filesystem::create_directory(*this / "tmp");
  }

  /// Bisects with a command that fails on f5. `first` runs before that, with the run's number in
  /// $run.
  Run bisect(const std::string &first, const std::string &arguments = "good bad") const {
    write("test.sh", "echo >> runs; run=$(wc -l < runs)\n" + first +
                         "\n! sprof-dump \"$SPROF_PROFILE\" --format text | grep '^f5:.*:2$'\n");
    return run_script("TMPDIR=tmp exec sprof-bisect " + arguments + " -- sh test.sh @absent --help",
                      path());
  }

  size_t runs() const { return read_file(*this / "runs").size(); }
  bool has(std::string_view name) const { return std::filesystem::exists(*this / name); }
};

} // namespace

TEST_CASE_METHOD(Folder, "the report alone goes to standard output, and nothing is left behind") {
  Run found = bisect("", "good bad --json -o fixed");
  REQUIRE(found.status == 0);
  CHECK(run_ok({"python3", "-c",
                "import json, sys; r = json.load(sys.stdin); print(r['runs'], r['causes'])"},
               found.out) == "8 [{'exact': True, 'culprits': [{'name': 'f5', 'good_samples': 110, "
                             "'bad_samples': 121}]}]\n");
  CHECK(runs() == 8);
  CHECK(contains(dumped_text(*this / "fixed"), "f4:132:2\n 1: 132\nf5:110:1\n"));
  CHECK_FALSE(has("sprof-bisect.state"));
  CHECK(std::filesystem::is_empty(*this / "tmp"));
}

TEST_CASE_METHOD(Folder, "a run that is interrupted counts for nothing, and the search resumes") {
  std::string interruption =
      GENERATE("exit 128", "kill -KILL $$", "kill -KILL $PPID",
               "trap 'exit 1' TERM; kill $PPID; while :; do sleep 0.01; done");
  CAPTURE(interruption);
  std::string script = "[ $run != 4 ] || { " + interruption + "; }";
  CHECK(bisect(script, "good bad -o fixed").status != 0);
  CHECK_FALSE(has("fixed"));
  CHECK(contains(run_script("sprof-bisect good bad -- true", path()).err, "another command"));
  Run resumed = bisect(script, "good bad -o fixed");
  CHECK(contains(resumed.out, "found in 8 runs (3 resumed)"));
  CHECK(contains(resumed.out, " f5\n"));
  CHECK(runs() == 9);
}

TEST_CASE_METHOD(Folder, "an output that cannot be written costs no run") {
  CHECK(bisect("", "good bad -o absent/fixed").status == 1);
  CHECK(bisect("", "good bad -o fixed").status == 0);
  CHECK(runs() == 8);
}

TEST_CASE_METHOD(Folder, "a repair that was skipped is not written") {
  Run found = bisect("[ $run != 8 ] || exit 125", "good bad -o fixed");
  CHECK(found.status == 1);
  CHECK(contains(found.out, " f5\n"));
  CHECK_FALSE(contains(found.out, "passes"));
  CHECK_FALSE(has("fixed"));
}

TEST_CASE_METHOD(Folder, "a command may overwrite the inputs") {
  run_ok({"sprof-merge", *this / "bad", "-o", *this / "live"});
  CHECK(contains(bisect("cp \"$SPROF_PROFILE\" live", "/dev/null live").out, " f5\n"));
}

TEST_CASE_METHOD(Folder, "trials of a gcov profile are gcov, whose thresholds may move") {
  run_ok({"sprof-merge", *this / "bad", "--format", "gcov", "-o", *this / "bad.afdo"});
  Run found = bisect("[ $(head -c4 \"$SPROF_PROFILE\") = adcg ] || exit 128", "good bad.afdo");
  CHECK(contains(found.out, " f5\n"));
  CHECK(contains(found.err, "stores no summary"));
}

TEST_CASE_METHOD(Folder, "bad usage, or a command that cannot start, runs nothing") {
  for (const char *arguments : {"good", "good bad -o bad", "good bad -o -", "good bad --state good",
                                "good bad --state s -o s", "good bad --state -"})
    CHECK(bisect("", arguments).status == 2);
  CHECK(run_script("sprof-bisect good bad", path()).status == 2);
  CHECK(contains(run_script("sprof-bisect good bad -- ./absent", path()).err, "cannot run"));
  CHECK_FALSE(has("runs"));
  CHECK_FALSE(has("sprof-bisect.state"));
}

// The bad profile has the branch of f617 the wrong way round, so clang puts its likely side last.
TEST_CASE("a planted cause among 1,000 functions is found with real clang builds") {
  constexpr unsigned kFunctions = 1000;
  constexpr unsigned kCulprit = 617;
  TempDir folder;
  std::string source = "void often(void), seldom(void);\n";
  std::string good;
  std::string bad;
  auto record = [](const std::string &name, unsigned often, unsigned seldom) {
    std::string entries = std::to_string(often + seldom);
    return name + ":" + std::to_string(2 * (often + seldom)) + ":" + entries + "\n 1: " + entries +
           "\n 2: " + std::to_string(often) + "\n 3: " + std::to_string(seldom) + "\n";
  };
  for (unsigned i = 0; i < kFunctions; i++) {
    std::string name = "f" + std::to_string(i);
    source += "void " + name + "(int x) {\n if (x)\n often();\n else seldom();\n}\n";
    good += record(name, 1000 + i, 10);
    bad += i == kCulprit ? record(name, 10, 1000 + i) : record(name, 1001 + i, 11);
  }
  folder.write("app.c", source);
  folder.write("good", good);
  folder.write("bad", bad);
  folder.write("test.sh", llvm_tool("clang") + R"( -O2 -gline-tables-only -S app.c \
      -fno-optimize-sibling-calls \
      -fprofile-sample-use="$SPROF_PROFILE" || exit 125
    awk '/^f[0-9]+:/ { seen = 0 } /often/ { seen = 1 } /seldom/ && !seen { exit 1 }' app.s)");
  Run found = run_script("sprof-bisect good bad -o fixed -- sh test.sh", folder.path());
  CAPTURE(found.err);
  CHECK(contains(found.out, "1 cause among 1,000 differing functions, found in 14 runs"));
  CHECK(contains(found.out, " f617\n"));
  CHECK(run_script("SPROF_PROFILE=fixed sh test.sh", folder.path()).status == 0);
}

} // namespace sprof::test
