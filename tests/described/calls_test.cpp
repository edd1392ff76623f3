// Counts that follow the new call graph, and lines that must get none. No description is needed.
#include "described/counted_code.h"
#include "matcher/matching.h"

namespace sprof::test {
namespace {

const std::string kKind = R"(volatile int a, b;
void kind() {
  a = b; // 1000
}
void print() {
  kind(); // 100
}
)";

std::string parser(const std::string &call) {
  return "void main() {\n  first(); // 900\n" + call + "  second();\n  third();\n}\n";
}

} // namespace

TEST_CASE("a function cools down by the share of its calls that are gone", "[calls]") {
  Mode mode = GENERATE(Mode::Line, Mode::Probe);
  Profile old = CountedCode(kKind + parser("  kind();\n"), mode).recorded();
  CountedCode edited(kKind + parser(""), mode);
  Match found = require_ok(match(old, edited.program()));
  CHECK(std::ranges::count(found.losses, Loss::Cause::CallsGone, &Loss::cause) == 1);
  Profile repaired = repair(old, edited.program());
  CHECK(counts_in(repaired, "kind").begin()->second == 100);
  CHECK(to_text(repair(repaired, edited.program())) == to_text(repaired));

  Program part = require_ok(ir::read_program({{edited.ir()}}, old.traits())).program;
  part.coverage = Coverage::Part;
  CHECK(counts_in(repair(old, part), "kind") == counts_in(old, "kind"));
}

TEST_CASE("a function stays hot if a new function makes the call instead", "[calls]") {
  Mode mode = GENERATE(Mode::Line, Mode::Probe);
  Profile old = CountedCode(kKind + parser("  kind();\n"), mode).recorded();
  CountedCode edited(kKind + "void ready() {\n  kind();\n}\n" + parser("  ready();\n"), mode);
  CHECK(counts_in(repair(old, edited.program()), "kind") == counts_in(old, "kind"));
}

TEST_CASE("a new helper on a hot path gets its entry count", "[calls]") {
  Mode mode = GENERATE(Mode::Line, Mode::Probe);
  Profile old = CountedCode(kKind + parser(""), mode).recorded();
  CountedCode edited(
      kKind + "void check() {\n  if (a)\n    b = 2;\n  a = 3;\n}\n" + parser("  check();\n"), mode);
  Profile repaired = repair(old, edited.program());
  CHECK(contains(to_text(repaired), "check:"));
  CHECK(counts_in(repaired, "check").begin()->second == 900);
  CHECK(to_text(repair(repaired, edited.program())) == to_text(repaired));
}

TEST_CASE("a count does not move to the line of an opening brace", "[calls]") {
  CountedCode code("int a;\nint get()\n{\n\n\n  return a;\n}\nint main() {\n  return get();\n}\n",
                   Mode::Line);
  Profile old = parse("main:50:1\n 1: 50 read:50\nread:50:50\n 2: 50\n");
  Profile repaired = repair(old, code.program(), {.reviewed = {{{"read", "get"}}, {}}});
  CHECK(contains(to_text(repaired), "get:50:50\n 4: 50\n"));
}

} // namespace sprof::test
