// The versions of gcov, and what GCC makes of them.
#include "sprof/merge.h"
#include "sprof/transform.h"
#include "support/testing.h"

#include <regex>
#include <set>

using namespace sprof;
using namespace sprof::test;

namespace {

std::string as_gcov(const Source &source, std::optional<uint32_t> version = {}) {
  return to_bytes(source, {.format = Format::Gcov, .gcov_version = version});
}

Profile read_back(const std::string &bytes) {
  return require_ok(Profile::copy_of(require_ok(Reader::borrow(bytes_of(bytes)))));
}

std::vector<std::string> losses_as_gcov(const Source &source, uint32_t version) {
  auto discard = [](std::string_view) { return Result<void>(); };
  return require_ok(write_to(source, discard, {.format = Format::Gcov, .gcov_version = version}))
      .losses;
}

/// A file of version 3 with one function.
Profile recording_of(const GcovSymbol &function, uint64_t count) {
  std::string number = std::to_string(count);
  Profile profile = parse(function.symbol + ":" + number + ":1\n 1: " + number + "\n");
  profile.traits().gcov_symbols =
      std::make_shared<GcovSymbols>(GcovSymbols{{function.symbol, function}});
  return read_back(as_gcov(profile, 3));
}

Profile sum_of(const std::vector<const Profile *> &profiles) {
  Merger merger;
  for (const Profile *profile : profiles)
    require_ok(merger.add(*profile));
  return std::move(merger).finish().profile;
}

/// Each function as "symbol file timestamp total".
std::set<std::string> functions_of(const Profile &profile) {
  std::set<std::string> functions;
  for (Function function : profile.functions()) {
    const GcovSymbol &known =
        profile.traits().gcov_symbols->at(profile.names()[function.name()].str());
    functions.insert(known.symbol + " " + known.file + " " + std::to_string(known.timestamp) + " " +
                     std::to_string(function.total()));
  }
  return functions;
}

} // namespace

TEST_CASE("a gcov file keeps its version and its counts", "[gcov]") {
  uint32_t version = GENERATE(1, 2, 3);
  Profile profile = parse("main:30:1\n 1: 10 four:10\n 2.1: abc:20\n  1: 20\nfour:5:10\n 1: 5\n");
  std::string bytes = as_gcov(profile, version);
  Profile read = read_back(bytes);
  CHECK(read.traits().gcov_version == version);
  CHECK(to_text(read) == to_text(profile));
  CHECK(as_gcov(read) == bytes);
  CHECK(as_gcov(sum_of({&read})) == bytes);
  CHECK(read_back(as_gcov(profile)).traits().gcov_version == 2);
  CHECK(contains(require_error(encode(profile, {.format = Format::Gcov, .gcov_version = 4})).what,
                 "no version 4"));
}

TEST_CASE("statics of two files stay apart in any order of merging", "[gcov]") {
  Profile in_a = recording_of({"step", "a.c", 7}, 100);
  Profile in_a_earlier = recording_of({"step", "a.c", 5}, 10);
  Profile in_b = recording_of({"step", "b.c", 9}, 1);
  CHECK(to_text(sum_of({&in_a, &in_a_earlier})) == "step:110:2\n 1: 110\n");

  Profile both = read_back(as_gcov(sum_of({&in_b, &in_a})));
  std::string bytes = as_gcov(sum_of({&in_a_earlier, &both}));
  CHECK(bytes == as_gcov(sum_of({&in_a, &in_a_earlier, &in_b})));
  CHECK(functions_of(read_back(bytes)) == std::set<std::string>{"step a.c 5 110", "step b.c 9 1"});
  CHECK_FALSE(contains(bytes, "uniq"));
  CHECK(to_text(read_back(as_gcov(both, 2))) == "step:101:2\n 1: 101\n");

  WriteReport report = require_ok(write_to(both, [](std::string_view) { return Result<void>(); }));
  CHECK(report.losses ==
        std::vector<std::string>{"only version 3 of gcov holds source files and timestamps"});
}

TEST_CASE("pieces and clones join their function where GCC would drop one", "[gcov]") {
  Profile profile =
      parse("f:90:9\n 1: 90\nf.cold:1:1\n 2: 1\nf.isra.0:5:5\n 1: 5\ng.part.0:3:3\n 1: 3\n");
  CHECK(to_text(read_back(as_gcov(profile, GENERATE(1, 2)))) ==
        "f:96:14\n 1: 95\n 2: 1\ng.part.0:3:3\n 1: 3\n");
  CHECK(to_text(read_back(as_gcov(profile, 3))) == to_text(profile));
}

TEST_CASE("summing the records that GCC cannot tell apart is a loss", "[gcov]") {
  Profile profile = parse("f.__uniq.1:9:9\n 1: 9\nf.__uniq.2:1:1\n 1: 1\ng.cold:3:3\n 1: 3\n");
  CHECK(losses_as_gcov(profile, 2) ==
        std::vector<std::string>{
            "gcov 2 cannot hold records whose names differ only after a dot; 2 are summed under "
            "the names that GCC looks up, such as f"});
  CHECK(losses_as_gcov(profile, 3).empty());
}

TEST_CASE("only totals that an input really had can be lost", "[gcov]") {
  Profile summed = parse("f:9:0\n 1: 3\n 2: 3\n 3: 3\n");
  Profile from_gcov = read_back(as_gcov(summed));
  Profile with_own_total = parse("f:90:0\n 1: 1\n");
  // Rounding each count for itself leaves many totals that are not the sum of their lines.
  auto warns = [](const std::vector<const Profile *> &inputs) {
    bool warned = false;
    for (uint64_t denominator = 2; denominator < 12; denominator++) {
      Merger merger;
      for (const Profile *input : inputs)
        require_ok(merger.add(*input, {1, denominator}));
      warned |= !losses_as_gcov(std::move(merger).finish().profile, 2).empty();
    }
    return warned;
  };
  CHECK_FALSE(warns({&from_gcov}));
  CHECK_FALSE(warns({&from_gcov, &summed}));
  CHECK(warns({&from_gcov, &with_own_total}));
  CHECK(warns({&with_own_total, &from_gcov}));
}

TEST_CASE("a function without a file adds up with its only namesake", "[gcov]") {
  Profile in_a = recording_of({"step", "a.c", 7}, 100);
  Profile elsewhere = recording_of({"step", "/other/a.c", 9}, 10);
  Profile without_file = parse("step:1:1\n 1: 1\n");
  CHECK(functions_of(sum_of({&without_file, &in_a, &elsewhere})) ==
        std::set<std::string>{"step /other/a.c 7 111"});
}

TEST_CASE("a function without a file hides none of several namesakes from GCC", "[gcov]") {
  Profile in_a = recording_of({"step", "a.c", 7}, 100);
  Profile in_b = recording_of({"step", "b.c", 9}, 10);
  Profile other = recording_of({"other", "b.c", 3}, 5);
  Profile without_file = parse("step:1:1\n 1: 1\n");
  Profile sum = sum_of({&in_a, &without_file, &in_b, &other});
  CHECK(functions_of(read_back(as_gcov(sum))) ==
        std::set<std::string>{"step  7 111", "other b.c 3 5"});
  CHECK(losses_as_gcov(sum, 3) ==
        std::vector<std::string>{
            "gcov 3 cannot hold records of one name both with and without a source file; 3 are "
            "summed under the names that GCC looks up, such as step"});
}

TEST_CASE("a renamed function keeps its timestamp, and takes no other's file", "[gcov]") {
  Profile f = recording_of({"f", "a.c", 7}, 100);
  Profile g = recording_of({"g", "b.c", 9}, 10);
  Profile h = recording_of({"h", "c.c", 3}, 1);
  NamePair swap[] = {{"f", "g"}, {"g", "f"}};
  CHECK(functions_of(require_ok(rename(sum_of({&f, &g, &h}), swap))) ==
        std::set<std::string>{"g  7 100", "f  9 10", "h c.c 3 1"});
}

TEST_CASE("each GCC that is installed takes the counts in its version", "[gcov]") {
  constexpr int kFirstWithVersion3 = 16;
  int release = GENERATE(range(12, 17));
  std::string gcc = "gcc-" + std::to_string(release);
  if (run({"env", gcc, "--version"}).status != 0)
    return report_skip(gcc + " is not installed");
  TempDir dir;
  std::string source = dir.write(
      "f.c",
      "volatile int sink;\nvoid f(int n) {\n  for (int i = 0; i < n; i++)\n    sink = i;\n}\n");
  Profile profile = parse("f:200100:100\n 0: 100\n 1: 100000\n 2: 100000\nf.cold:1:1\n 3: 1\n");
  std::string file = dir.write("f.afdo", as_gcov(profile, release < kFirstWithVersion3 ? 2 : 3));
  std::string dump = run_ok({gcc, "-O2", "-g1", "-Werror", "-fauto-profile=" + file,
                             "-fdump-tree-optimized=/dev/stdout", "-S", source, "-o", dir / "f.s"});
  uint64_t hottest = 0;
  const std::regex count(R"(\[count: (\d+))");
  for (std::sregex_iterator found(dump.begin(), dump.end(), count), end; found != end; ++found)
    hottest = std::max<uint64_t>(hottest, std::stoull((*found)[1]));
  CHECK(hottest >= 90000);
}
