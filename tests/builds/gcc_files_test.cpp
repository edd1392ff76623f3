// GCC 16 looks a function up by its name and its source file.
#include "binary/sample.h"
#include "sprof/machine_code.h"
#include "sprof/writer.h"

#include <map>
#include <regex>
#include <set>

namespace sprof::test {
namespace {

constexpr const char *kGcc = "gcc-16";

/// By file name.
using Sources = std::map<std::string, std::string>;

/// `entry` calls the private function `step`, and that `store`, which is inlined. The branch in
/// `store` is taken for one call in `period`.
std::string unit(const std::string &entry, const std::string &step, unsigned period) {
  return "extern volatile unsigned sink;\n"
         "static void store(unsigned n) {\n"
         "  if (n % " +
         std::to_string(period) +
         " == 0)\n"
         "    sink = sink + n;\n"
         "}\n"
         "__attribute__((noipa)) static void " +
         step +
         "(unsigned n) {\n"
         "  store(n);\n"
         "  sink = n;\n"
         "}\n"
         "void " +
         entry + "(unsigned n) {\n  " + step + "(n);\n  sink = 0;\n}\n";
}

constexpr const char *kMain = R"(volatile unsigned sink;
void often(unsigned), seldom(unsigned);
int main(void) {
  for (unsigned i = 0; i < 40000000; i++) {
    often(i);
    if (i % 11 == 0)
      seldom(i);
  }
  return 0;
}
)";

const Sources &old_sources() {
  static const Sources sources = {
      {"main.c", kMain}, {"a.c", unit("often", "step", 7)}, {"b.c", unit("seldom", "step", 1)}};
  return sources;
}

class Build {
public:
  explicit Build(const Sources &sources, const Words &flags = {"-g1"}) {
    Words link = Words{kGcc, "-O2", "-o", "app"} + flags;
    std::string entries;
    for (const auto &[file, text] : sources) {
      dir.write(file, text);
      link.push_back(file);
      entries += std::string(entries.empty() ? "[" : ",") + R"({"directory": ".", "file": ")" +
                 file + R"(", "command": ")" + kGcc + " -O2 -g1 -c " + file + "\"}";
    }
    dir.write("compile_commands.json", entries + "]");
    run_ok(Words{"env", "-C", dir.path()} + link);
  }

  /// Writes a profile of a real run, or reports a skip and returns false.
  bool record(const std::string &profile) const {
    if (!record_branches({dir / "app"}, dir / "perf.txt"))
      return false;
    run_ok({"sprof-gen", "--binary", dir / "app", dir / "perf.txt", "-o", profile});
    return true;
  }

  /// The lowest and the highest count that GCC gives to a block of `function`.
  std::pair<double, double> counts(const std::string &file, const std::string &function,
                                   const std::string &profile) const {
    std::string code = run_ok({"env", "-C", dir.path(), kGcc, "-O2", "-g1", "-S", file,
                               "-fauto-profile=" + profile, "-fdump-tree-optimized=/dev/stdout"});
    code = code.substr(code.find(";; Function " + function + " "));
    code = code.substr(0, code.find("\n}"));
    std::set<double> found;
    const std::regex count(R"(\[count: (\d+))");
    for (std::sregex_iterator each(code.begin(), code.end(), count), end; each != end; ++each)
      found.insert(std::stod((*each)[1]));
    REQUIRE_FALSE(found.empty());
    return {*found.begin(), *found.rbegin()};
  }

  TempDir dir;
};

/// The two private functions got their own counts, and so did the inlinee of the hot one. Without
/// those, GCC would guess that its branch is taken for a third of the calls, or half.
void check_counts_arrive(const Build &build, const std::string &profile,
                         const std::string &hot_file, const std::string &hot_name) {
  auto [branch, hot] = build.counts(hot_file, hot_name, profile);
  double cold = build.counts("b.c", "step", profile).second;
  CAPTURE(branch, hot, cold);
  CHECK((hot > 4 * cold && hot < 40 * cold));
  CHECK((hot > 4 * branch && hot < 20 * branch));
}

/// Each record as "symbol file timestamp".
std::set<std::string> records_of(const std::string &path) {
  Profile profile = require_ok(Profile::copy_of(require_ok(Reader::open(path))));
  REQUIRE(profile.traits().gcov_symbols);
  std::set<std::string> records;
  for (Function function : profile.functions()) {
    const GcovSymbol &known =
        profile.traits().gcov_symbols->at(profile.names()[function.name()].str());
    records.insert(known.symbol + " " + known.file + " " + std::to_string(known.timestamp));
  }
  return records;
}

/// sprof-gen writes none, but other generators do.
void add_timestamps(const std::string &path, const std::map<std::string, uint64_t> &by_file) {
  Profile profile = require_ok(Profile::copy_of(require_ok(Reader::open(path))));
  auto symbols = std::make_shared<GcovSymbols>(*profile.traits().gcov_symbols);
  for (auto &[name, symbol] : *symbols)
    symbol.timestamp = by_file.at(symbol.file);
  profile.traits().gcov_symbols = symbols;
  require_ok(write_profile(profile, path, {.format = Format::Gcov}));
}

} // namespace

TEST_CASE("GCC 16 gets the counts of each private function of one name", "[gcc_files]") {
  if (!is_installed(kGcc))
    return;
  Words flags = GENERATE(Words{"-g1"}, Words{"-gdwarf-4", "-g1"}, Words{"-g", "-gsplit-dwarf"},
                         Words{"-g1", "-flto"});
  CAPTURE(flags);
  Build build(old_sources(), flags);
  std::string profile = build.dir / "app.afdo";
  if (!build.record(profile))
    return;
  std::set<std::string> records = records_of(profile);
  CHECK((records.contains("step a.c 0") && records.contains("step b.c 0")));
  check_counts_arrive(build, profile, "a.c", "step");
}

TEST_CASE("a repair for GCC 16 gives each function today's file and its own timestamp",
          "[gcc_files]") {
  if (!is_installed(kGcc))
    return;
  Build old(old_sources());
  std::string profile = old.dir / "old.afdo";
  if (!old.record(profile))
    return;
  add_timestamps(profile, {{"main.c", 1}, {"a.c", 2}, {"b.c", 3}});

  using Edit = std::pair<std::string, std::string>;
  for (const auto &[file, name] :
       {Edit{"a.c", "step"}, Edit{"a.c", "stride"}, Edit{"c.c", "step"}, Edit{"c.c", "stride"}}) {
    Sources sources = old_sources();
    sources.erase("a.c");
    sources[file] = unit("often", name, 7);
    Build edited(sources);
    // The second run with -p reads the cache.
    Words database = {"-p", edited.dir.path(), "--cache", old.dir / "cache"};
    for (const Words &code : {Words{edited.dir / "app"}, database, database}) {
      CAPTURE(file, name, code);
      std::string repaired = old.dir / "new.afdo";
      Run repair = run(Words{"sprof-match", profile, "--format", "gcov", "-o", repaired} + code);
      CHECK((repair.status == 0 && repair.err.empty()));
      CHECK(records_of(repaired) == std::set<std::string>{"main main.c 1", "often " + file + " 2",
                                                          name + " " + file + " 2", "seldom b.c 3",
                                                          "step b.c 3"});
      check_counts_arrive(edited, repaired, file, name);
      if (sources == old_sources())
        CHECK(read_file(repaired) == read_file(profile));
    }
  }
}

TEST_CASE("a profile without files fits all of GCC 16's functions of a name", "[gcc_files]") {
  if (!is_installed(kGcc))
    return;
  Build build(old_sources());
  std::string text = "step:20:10\n 0: 10\n 2: 10\n";
  std::string old = build.dir.write("old.prof", text);
  CHECK(run_ok({"sprof-match", old, build.dir / "app", "--format", "text", "-o", "-"}) == text);
}

TEST_CASE("an object of GCC 16 with any damaged byte is described or refused", "[gcc_files]") {
  if (!is_installed(kGcc))
    return;
  TempDir dir;
  run_ok({kGcc, "-O2", GENERATE("-gdwarf-4", "-gdwarf-5"), "-g1", "-c",
          dir.write("a.c", unit("often", "step", 7)), "-o", dir / "a.o"});
  std::string object = read_file(dir / "a.o");
  Program program = require_ok(describe_machine_code(object, "a.o"));
  CHECK(program.gcov_symbols.at("store").file.ends_with("a.c"));
  size_t refused = 0;
  for (size_t at = 0; at < object.size(); at++) {
    std::string damaged = object;
    damaged[at] = static_cast<char>(~damaged[at]);
    refused += describe_machine_code(damaged, "a.o").ok() ? 0 : 1;
  }
  CHECK(refused != 0);
}

TEST_CASE("a constructor keeps each name that GCC gives it with -flto", "[gcc_files]") {
  TempDir dir;
  dir.write("box.h", "extern volatile int sink;\n"
                     "struct Box { Box(int n); };\n"
                     "struct Lid { ~Lid() { sink = 0; } };\n");
  std::string box = dir.write("box.cc", "#include \"box.h\"\nBox::Box(int n) { sink = n; }\n");
  std::string main = dir.write("main.cc", "#include \"box.h\"\n"
                                          "int main() {\n  Box box(1);\n  Lid lid;\n}\n");
  run_ok({"env", "-C", dir.path(), "g++", "-O2", "-g1", "-c", box, main});
  // Without -flto, the first is called as C1 and defined as C2, and the second is inlined as D4.
  std::string text = "main:200:1\n 1: _ZN3BoxC4Ei:100\n  0: 100\n 3: _ZN3LidD2Ev:100\n  0: 100\n";
  Run match = run({"sprof-match", dir.write("old.prof", text), dir / "box.o", dir / "main.o",
                   "--coverage", "part", "--format", "text", "-o", "-"});
  CHECK(match.out == text);
  CHECK_FALSE(contains(match.err, "Hottest renames"));
}

TEST_CASE("an object's C1 symbol is an alias of its constructor", "[gcc_files]") {
  TempDir dir;
  std::string source = dir.write("box.cc", "struct Box { Box(int n); int n; };\n"
                                           "Box::Box(int n) : n(n) {}\n"
                                           "namespace hash { struct RC1; struct RC2; }\n"
                                           "namespace io { int put(hash::RC1 *) { return 1; }\n"
                                           "               int put(hash::RC2 *) { return 2; } }\n");
  run_ok({"g++", "-O2", "-g1", "-c", source, "-o", dir / "box.o"});
  Program program = require_ok(describe_machine_code(read_file(dir / "box.o"), "box.o"));
  std::set<std::string> aliases;
  for (Alias alias : program.aliases)
    aliases.insert(program.names[alias.name].str() + " " + program.names[alias.function].str());
  CHECK(aliases == std::set<std::string>{"_ZN3BoxC1Ei _ZN3BoxC2Ei"});
}

TEST_CASE("32-bit objects are refused as such", "[gcc_files]") {
  TempDir dir;
  std::string source = dir.write("f.c", "int f(void) { return 1; }\n");
  run_ok({llvm_tool("clang"), "--target=i686-linux-gnu", "-g", "-c", source, "-o", dir / "f.o"});
  Run match = run({"sprof-match", dir.write("old.prof", "f:1:1\n 0: 1\n"), dir / "f.o"});
  CHECK(match.status != 0);
  CHECK(contains(match.err, "f.o: this is 32-bit code"));
}

} // namespace sprof::test
