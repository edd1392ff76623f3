// Descriptions through the tools and the plugin, up to the counts that the compiler gets.
#include "described/counted_code.h"
#include "match_tool/upgrade.h"

namespace sprof::test {
namespace {

const std::string kOften = "  if (a > 1) // 1000\n    b = b << 3; // 900\n";
const std::string kSeldom = "  if (c < 7) // 1000\n    d = d / 5; // 20\n";

std::string program(const std::string &body) {
  return "volatile int a, b, c, d;\nvoid main() {\n" + body + "  a = 0; // 1000\n}\n";
}

/// Two releases that differ in the order of two branches, which only a description shows.
struct Swap {
  explicit Swap(Mode mode)
      : old_code(program(kOften + kSeldom), mode), new_code(program(kSeldom + kOften), mode),
        old(old_code.dir.write("old.prof", to_bytes(old_code.recorded()))),
        fresh(new_code.dir.write("fresh.prof", to_bytes(new_code.recorded()))),
        described(old_code.dir / "described.prof"), out(new_code.dir / "out.prof") {
    run_ok({"sprof-match", old, old_code.ir(), "-o", described});
  }

  std::string assembly_with(const std::string &profile, const Words &flags = {}) const {
    return new_code.compile(Words{"-S", "-o", "-", "-fprofile-sample-use=" + profile} + flags);
  }

  CountedCode old_code;
  CountedCode new_code;
  std::string old;
  std::string fresh;
  std::string described;
  std::string out;
};

bool is_described(const std::string &path) {
  return require_ok(Reader::open(path)).has_descriptions();
}

} // namespace

TEST_CASE("--from equals describing and then repairing", "[sprof-match]") {
  Swap swap(GENERATE(Mode::Line, Mode::Probe));
  run_ok({"sprof-match", swap.described, swap.new_code.ir(), "-o", swap.out});
  std::string in_two_steps = read_file(swap.out);
  Run from = run(
      {"sprof-match", swap.old, swap.new_code.ir(), "--from", swap.old_code.ir(), "-o", swap.out});
  CHECK(from.err.empty());
  CHECK(read_file(swap.out) == in_two_steps);
  CHECK(is_described(swap.out));
  CHECK(swap.assembly_with(swap.out) == swap.assembly_with(swap.fresh));
  CHECK(swap.assembly_with(swap.old) != swap.assembly_with(swap.fresh));
}

TEST_CASE("--from takes a build by its compile_commands.json", "[sprof-match]") {
  Swap swap(Mode::Line);
  std::string commands = swap.old_code.dir.write(
      "compile_commands.json", R"([{"directory": ")" + swap.old_code.dir.path().string() +
                                   R"(", "file": "code.c", "command": ")" + llvm_tool("clang") +
                                   " -O2 -std=gnu89 -c code.c\"}]");
  run_ok({"sprof-match", swap.old, swap.new_code.ir(), "--from", commands, "-o", swap.out});
  CHECK(text_of_file(swap.out) == text_of_file(swap.fresh));
}

TEST_CASE("--from says what is wrong with its code", "[sprof-match]") {
  Swap swap(Mode::Line);
  Words match = {"sprof-match", swap.old, swap.new_code.ir(), "--from"};
  Run profile = run(match + Words{swap.fresh});
  CHECK(profile.status == 2);
  CHECK(contains(profile.err, "is a profile"));
  CHECK(run(match + Words{swap.old_code.ir(), "--slice"}).status == 2);
  CHECK(run(match + Words{swap.old_code.ir(), "-o", swap.old_code.ir()}).status == 2);

  CountedCode other("int other() {\n  return 1;\n}\n", Mode::Line);
  Run unrelated = run(match + Words{other.ir()});
  CHECK(unrelated.status == 1);
  CHECK(contains(unrelated.err, "next to none of its samples are in the code that --from names"));
  CountedCode shifted(program("\n\n\n\n\n\n" + kOften + kSeldom), Mode::Line);
  CHECK(contains(run(match + Words{shifted.ir()}).err, "do not fit the code that --from names"));
}

TEST_CASE("a slice is repaired by the description, and holds none", "[sprof-match]") {
  Swap swap(GENERATE(Mode::Line, Mode::Probe));
  run_ok({"sprof-match", "--slice", swap.described, swap.new_code.ir(), "-o", swap.out});
  CHECK(text_of_file(swap.out) == text_of_file(swap.fresh));
  CHECK_FALSE(is_described(swap.out));
}

TEST_CASE("a sum of two described builds is repaired version by version", "[sprof-match]") {
  Swap swap(Mode::Line);
  std::string newer = swap.new_code.dir / "newer.prof";
  std::string sum = swap.new_code.dir / "sum.prof";
  run_ok({"sprof-match", swap.fresh, swap.new_code.ir(), "-o", newer});
  run_ok({"sprof-merge", swap.described, newer, "-o", sum});
  run_ok({"sprof-match", sum, swap.new_code.ir(), "-o", swap.out});
  CHECK(text_of_file(swap.out) ==
        run_ok({"sprof-merge", swap.fresh, swap.fresh, "--text", "-o", "-"}));
}

TEST_CASE("the plugin matches by the description, also after a ThinLTO link", "[plugin]") {
  std::string plugin = build_path("lib/sprof-plugin.so");
  if (!std::filesystem::exists(plugin))
    return report_skip("the plugin is not built");
  Swap swap(GENERATE(Mode::Line, Mode::Probe));
  Words matching = {"-fplugin=" + plugin, "-fpass-plugin=" + plugin, "-mllvm", "-sprof-match"};
  CHECK(swap.assembly_with(swap.described, matching) == swap.assembly_with(swap.fresh));

  auto after_link = [&](const std::string &profile, const Words &flags, const Words &link_flags) {
    std::string object = swap.new_code.dir / "thin.o";
    swap.new_code.compile(
        Words{"-c", "-flto=thin", "-o", object, "-fprofile-sample-use=" + profile} + flags);
    std::string ir = run_ok(Words{llvm_tool("opt"), "-S", object, "-passes=thinlto<O2>",
                                  "-pgo-kind=pgo-sample-use-pipeline", "-profile-file=" + profile} +
                            link_flags);
    std::string weights;
    const std::regex branch_weights("\"branch_weights\".*");
    for (std::sregex_iterator found(ir.begin(), ir.end(), branch_weights), end; found != end;
         ++found)
      weights += found->str();
    return weights;
  };
  std::string right = after_link(swap.fresh, {}, {});
  CHECK_FALSE(right.empty());
  CHECK(after_link(swap.described, matching, {"-load-pass-plugin=" + plugin, "-sprof-match"}) ==
        right);
}

} // namespace sprof::test
