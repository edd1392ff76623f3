#include "ir/shop.h"

#include <algorithm>
#include <thread>

namespace sprof::test {
namespace {

namespace fs = std::filesystem;

/// Each function's checksum, places and calls, as text that does not depend on name ids.
std::map<std::string, std::set<std::string>> outline(const Program &program) {
  auto text = [](Location at) {
    return std::to_string(at.line) + "." + std::to_string(at.discriminator);
  };
  std::map<std::string, std::set<std::string>> functions;
  for (const ProgramFunction &function : program.functions) {
    std::set<std::string> &facts = functions[program.names[function.name].str()];
    facts.insert("checksum " + std::to_string(function.checksum));
    for (const Place &place : function.places)
      facts.insert(text(place.location));
    for (const Call &call : function.calls)
      facts.insert(text(call.location) + " " +
                   (call.callee ? program.names[*call.callee].str() : "*"));
  }
  return functions;
}

Program read(const ir::Inputs &inputs, const Traits &traits = {}) {
  return require_ok(ir::read_program(inputs, traits)).program;
}

std::string refusal(const std::string &path, const Traits &traits = {}) {
  return require_error(ir::read_program({{path}}, traits)).message();
}

bool lives_elsewhere(const Program &program, std::string_view name) {
  return std::ranges::any_of(program.elsewhere,
                             [&](NameId id) { return program.names[id] == Name(name); });
}

std::set<fs::path> listing(const fs::path &folder) {
  return {fs::recursive_directory_iterator(folder), fs::recursive_directory_iterator()};
}

} // namespace

TEST_CASE("a module's description has its lines, calls, edges and dead ends", "[ir]") {
  Shop shop(Release::Old, Mode::Line);
  shop.dir.write("small.c", "void near(void), far(void), abort(void);\n"
                            "void pick(int n, void (*other)(void)) {\n"
                            "  if (n) near(); else far();\n"
                            "  other();\n"
                            "  if (n > 9)\n"
                            "    abort();\n"
                            "}\n");
  Program program = read({{shop.front_end_ir("small")}});
  std::set<std::string> facts = outline(program).at("pick");
  for (const char *fact : {"1.0", "1.1 near", "1.2 far", "2.0 *", "3.0", "4.0 abort", "5.0"})
    CHECK(facts.contains(fact));
  CHECK(program.functions.at(0).edges.size() == 6);
  CHECK(program.functions.at(0).dead_ends == std::vector<uint32_t>{4});
  CHECK_FALSE(program.functions.at(0).optimised);
  CHECK(lives_elsewhere(program, "far"));
  CHECK(program.coverage == Coverage::Part);
}

TEST_CASE("front-end IR is described as the loader would meet it", "[ir]") {
  Mode mode = GENERATE(Mode::Line, Mode::Probe);
  Shop shop(Release::Old, mode);
  std::string front_end = shop.front_end_ir("till");
  run_ok({llvm_tool("opt"), front_end, "-S", "-o", shop.dir / "loader.ll",
          std::string("-passes=") +
              (mode == Mode::Line ? "function(add-discriminators)" : "pseudo-probe") +
              ",function(lower-expect,simplifycfg,sroa,early-cse)"});
  Program program = read({{front_end}}, shop.traits());
  CHECK(outline(program) == outline(read({{shop.dir / "loader.ll"}}, shop.traits())));
  CHECK(program.probe_based == (mode == Mode::Probe));
  CHECK((program.functions.at(0).checksum != 0) == (mode == Mode::Probe));
  CHECK(program.coverage == Coverage::Whole);
}

TEST_CASE("inlined code in LTO objects goes back to its own function", "[ir]") {
  Shop shop(Release::Old, GENERATE(Mode::Line, Mode::Probe));
  Words flags = GENERATE(Words{"-flto=thin"}, Words{"-flto", "-ffat-lto-objects"});
  run_ok({llvm_tool("llvm-ar"), GENERATE("rc", "rcT"), shop.dir / "shop.a",
          shop.compile("till", flags), shop.compile("scale", flags)});
  Program optimised = read({{shop.dir / "shop.a"}}, shop.traits());
  CHECK(std::ranges::all_of(optimised.functions, &ProgramFunction::optimised));

  auto exact = outline(shop.program());
  auto lossy = outline(optimised);
  REQUIRE(lossy.size() == exact.size());
  for (const auto &[name, facts] : exact)
    for (const std::string &fact : facts)
      if (contains(fact, " ")) // Checksums and calls.
        CHECK(lossy[name].contains(fact));
}

TEST_CASE("a folder gives its IR, and its native objects live elsewhere", "[ir]") {
  Shop shop(Release::Old, Mode::Line);
  std::string native = shop.compile("scale", {});
  CHECK(contains(refusal(native), "-flto"));
  shop.front_end_ir("till");
  Program program = read({{shop.dir.path()}});
  CHECK(outline(program).contains("price"));
  CHECK(lives_elsewhere(program, "tare"));
}

TEST_CASE("inputs are joined in order, and progress comes on the caller's thread", "[ir]") {
  Shop shop(Release::Old, Mode::Line);
  std::string till = shop.front_end_ir("till");
  std::string scale = shop.front_end_ir("scale");
  ir::Inputs inputs{{till, scale, till, scale, till, scale}};
  auto names_in_order = [&](unsigned threads) {
    Program program = require_ok(ir::read_program(inputs, {}, threads)).program;
    Words names;
    for (const ProgramFunction &function : program.functions)
      names.push_back(program.names[function.name].str());
    return names;
  };
  Words serial = names_in_order(1);

  std::vector<std::pair<std::thread::id, size_t>> calls;
  inputs.on_progress = [&](size_t total) { calls.emplace_back(std::this_thread::get_id(), total); };
  CHECK(names_in_order(4) == serial);
  size_t total = inputs.paths.size();
  CHECK((calls == decltype(calls)(total, {std::this_thread::get_id(), total})));

  inputs.paths.insert(inputs.paths.begin() + 2, {shop.dir / "first.bc", shop.dir / "second.bc"});
  CHECK(require_error(ir::read_program(inputs, {}, 4)).file == shop.dir / "first.bc");
}

TEST_CASE("a folder's IR is found in hidden folders too", "[ir]") {
  Shop shop(Release::Old, Mode::Line);
  TempDir build;
  fs::create_directory(build / ".libs");
  fs::path till = shop.front_end_ir("till");
  fs::copy(till, build.path() / ".libs" / till.filename());
  fs::create_directory_symlink(".libs", build / "link.a");
  CHECK(require_ok(ir::read_program({{build.path()}}, {})).modules == 1);
}

TEST_CASE("a call through an alias in another module names the aliasee", "[ir]") {
  Shop shop(Release::Old, Mode::Line);
  shop.dir.write("caller.c", "int nick(int);\nint call(int n) { return nick(n); }\n");
  shop.dir.write(
      "alias.c",
      "int real(int n) { return n; }\nint nick(int) __attribute__((alias(\"real\")));\n");
  Program program = read({{shop.front_end_ir("caller"), shop.front_end_ir("alias")}});
  CHECK(outline(program).at("call").contains("0.0 real"));
}

TEST_CASE("flow-sensitive discriminators are recognised", "[ir]") {
  Shop shop(Release::Old, Mode::Line);
  auto plain = outline(read({{shop.compile("till", {"-flto=thin"})}}));
  auto flow =
      outline(read({{shop.compile("till", {"-flto=thin", "-mllvm", "-enable-fs-discriminator"})}}));
  CHECK(flow.at("never_run") == plain.at("never_run"));
}

TEST_CASE("IR that cannot serve the profile is refused with the flag to change", "[ir]") {
  Shop lines(Release::Old, Mode::Line);
  Shop probes(Release::Old, Mode::Probe);
  CHECK(contains(refusal(lines.compile("till", {"-flto", "-g0"})), "-gline-tables-only"));
  CHECK(contains(refusal(lines.compile("till", {"-flto"}), probes.traits()),
                 "-fpseudo-probe-for-profiling"));
  CHECK(contains(refusal(lines.front_end_ir("till"), probes.traits()),
                 "-fpseudo-probe-for-profiling"));
  CHECK(contains(refusal(probes.compile("till", {"-flto"})), "-fdebug-info-for-profiling"));

  lines.dir.write("plus.c", "void f();\ninline void g() { f(); }\nvoid h() { g(); }\n");
  run_ok({llvm_tool("clang"), "-O2", "-gline-tables-only", "-flto", "-xc++", "-c",
          lines.dir / "plus.c", "-o", lines.dir / "plus.o"});
  CHECK(contains(refusal(lines.dir / "plus.o"), "-fdebug-info-for-profiling"));
}

TEST_CASE("damaged IR is an error that says where", "[ir]") {
  Shop shop(Release::Old, Mode::Line);
  CHECK(contains(refusal(shop.dir.write("typo.ll", "define void @f() {\n  rot void\n}\n")),
                 "typo.ll:2:3"));
  CHECK(contains(refusal(shop.dir.write("cycle.ll",
                                        "define i32 @f() {\n  %x = add i32 %x, 1\n  ret i32 %x\n}\n"
                                        "!llvm.module.flags = !{!0}\n"
                                        "!0 = !{i32 2, !\"Debug Info Version\", i32 3}\n")),
                 "invalid IR"));
  std::string bitcode = read_file(shop.front_end_ir("till"));
  CHECK(contains(refusal(shop.dir.write("short.bc", bitcode.substr(0, 1000))), "short.bc"));
  CHECK(contains(refusal(shop.dir / "absent.bc"), "absent.bc"));
}

TEST_CASE("a build's commands give its IR and leave it untouched", "[ir]") {
  Shop shop(Release::Old, GENERATE(Mode::Line, Mode::Probe));
  shop.dir.write("flags.rsp", "-O2 -o object.o\n-MD -MF deps.d\n");
  shop.dir.write("first.h", "");
  std::string build = shop.write_commands(
      "ccache " + llvm_tool("clang") +
      " @flags.rsp -Werror -c -fprofile-sample-use=unwritten.prof -fpass-plugin=absent.so -mllvm "
      "-sprof-match -Xclang -include-pch -Xclang first.h.pch -Xclang -include -Xclang first.h "
      "-mllvm=-sprof-match -Xclang -mllvm -Xclang -sprof-match "
      "-save-temps -ftime-trace -gsplit-dwarf '-DQUOTED=a; touch b' " +
      shop.clang().back());
  std::set<fs::path> before = listing(build);
  ir::ReadProgram built =
      require_ok(ir::read_program({.builds = {build, build}}, shop.traits(), 2));
  CHECK(listing(build) == before);
  CHECK(built.failures.empty());
  CHECK(built.warnings.empty());
  CHECK(built.program.coverage == Coverage::Whole);
  CHECK(built.program.functions.size() == 8);

  // The names of static functions depend on how the command spells the path.
  run_ok(Words{"env", "-C", build} + shop.clang() +
         Words{"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "till.c", "scale.c"});
  CHECK(outline(built.program) == outline(read({{build}}, shop.traits())));
}

TEST_CASE("a source that does not compile is reported, and leaves the program incomplete", "[ir]") {
  Shop shop(Release::Old, Mode::Line);
  std::string build = shop.write_commands(llvm_tool("clang") + " -O2 -c");
  shop.dir.write("scale.c", "#include \"generated.h\"\n");
  ir::ReadProgram built = require_ok(ir::read_program({.builds = {build}}, {}));
  REQUIRE(built.failures.size() == 1);
  CHECK(built.failures[0].file == "scale.c");
  CHECK(contains(built.failures[0].what, "generated.h"));
  CHECK(built.program.coverage == Coverage::Part);
  CHECK(lives_elsewhere(built.program, "weigh"));
}

TEST_CASE("a build that cannot be used is an error that says why", "[ir]") {
  Shop shop(Release::Old, Mode::Line);
  auto error = [&] {
    return require_error(ir::read_program({.builds = {shop.dir.path()}}, {})).message();
  };
  CHECK(contains(error(), "CMAKE_EXPORT_COMPILE_COMMANDS"));
  shop.dir.write("compile_commands.json", R"([{"directory": "."}])");
  CHECK(contains(error(), "commands[0].file"));
  shop.write_commands("no-such-compiler -c");
  CHECK(contains(error(), "cannot run no-such-compiler"));
  shop.write_commands("sh " + shop.dir.write("cc.sh", "echo out of licences >&2; exit 1\n") +
                      " -c");
  CHECK(contains(error(), "out of licences"));
  shop.write_commands(llvm_tool("clang") + " -fpseudo-probe-for-profiling -c");
  CHECK(contains(error(), "-fpseudo-probe-for-profiling"));
}

} // namespace sprof::test
