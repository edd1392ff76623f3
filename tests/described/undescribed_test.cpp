// Repairs of real IR that need no description.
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

TEST_CASE("a function cools down by the share of its calls that are gone", "[matcher]") {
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

TEST_CASE("a function stays hot if its call may be made in another way", "[matcher]") {
  Mode mode = GENERATE(Mode::Line, Mode::Probe);
  auto [more, call] = GENERATE(table<std::string, std::string>({
      {"void ready() {\n  kind();\n}\n", "  ready();\n"},
      {"", "  print();\n"},
      {"", "  library(kind);\n"},
      {"void (*volatile pointer)() = kind;\n", "  pointer();\n"},
      {"void odd();\nvoid even() {\n  if (a)\n    odd();\n  kind();\n}\nvoid odd() {\n  "
       "even();\n}\n",
       "  even();\n"},
  }));
  CAPTURE(call);
  Profile old = CountedCode(kKind + parser("  kind();\n"), mode).described();
  CountedCode edited(kKind + more + parser(call), mode);
  CHECK(counts_in(repair(old, edited.program()), "kind") == counts_in(old, "kind"));
}

TEST_CASE("a profile with contexts is not cooled, and is not said to be", "[matcher]") {
  Profile old = parse("[main]:1800:900\n 1: 900 first:900\n 2: 900 kind:900\n 3: 900 second:900\n "
                      "4: 900 third:900\n"
                      "[main:2 @ kind]:900:900\n 1: 900\n");
  Match found = require_ok(match(old, CountedCode(kKind + parser(""), Mode::Line).program()));
  CHECK(found.coolings.empty());
}

TEST_CASE("a new helper on a hot path gets its entry count", "[matcher]") {
  Mode mode = GENERATE(Mode::Line, Mode::Probe);
  Profile old = CountedCode(kKind + parser(""), mode).recorded();
  CountedCode edited(
      kKind + "void check() {\n  if (a)\n    b = 2;\n  a = 3;\n}\n" + parser("  check();\n"), mode);
  Profile repaired = repair(old, edited.program());
  CHECK(contains(to_text(repaired), "check:"));
  CHECK(counts_in(repaired, "check").begin()->second == 900);
  CHECK(to_text(repair(repaired, edited.program())) == to_text(repaired));
}

TEST_CASE("probes that an edit renumbers are aligned by their control flow", "[matcher]") {
  auto text = [](const std::string &before, const std::string &after) {
    std::string body;
    for (int i = 0; i < 40; i++) {
      int taken = 50 + i * 137 % 900;
      body += before + "\n  if (a == " + std::to_string(i) + ") // 1000\n    b++; // " +
              std::to_string(taken) + "\n  else\n    b--; // " + std::to_string(1000 - taken) +
              "\n" + after + "\n";
    }
    return "volatile int a, b;\nvoid main() {\n" + body + "}\n";
  };
  Profile old = CountedCode(text("", ""), Mode::Probe).recorded();
  CountedCode wrapped(text("  do {", "  } while (0);"), Mode::Probe);
  auto repaired = counts_in(repair(old, wrapped.program()), "main");
  for (auto [location, count] : counts_in(wrapped.recorded(), "main"))
    if (count != 1000)
      CHECK(repaired[location] == count);
}

TEST_CASE("a count does not move to the line of an opening brace", "[matcher]") {
  CountedCode code("int a;\nint get()\n{\n\n\n  return a;\n}\nint main() {\n  return get();\n}\n",
                   Mode::Line);
  Profile old = parse("main:50:1\n 1: 50 read:50\nread:50:50\n 2: 50\n");
  Profile repaired = repair(old, code.program(), {.reviewed = {{{"read", "get"}}, {}}});
  CHECK(contains(to_text(repaired), "get:50:50\n 4: 50\n"));
}

} // namespace sprof::test
