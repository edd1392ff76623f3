// Repairs that only a description of the old code makes possible.
#include "described/counted_code.h"
#include "matcher/matching.h"

#include <random>

namespace sprof::test {
namespace {

const std::string kGlobals = "volatile int a, b, c, d, e;\n";

/// A text whose branches differ in what they do, and in nothing that a profile shows.
std::string branches(const std::string &name, const std::string &first, const std::string &second) {
  return "void " + name + "() {\n" + first + second + "  e = 1; // 1000\n}\n";
}

const std::string kShift = "  if (a > 1) // 1000\n    b = b << 3; // 900\n";
const std::string kDivide = "  if (c < 7) // 1000\n    d = d / 5; // 20\n";
const std::string kLoop = "  while (c != 9) // 5000\n    d = d % 11; // 4000\n";

/// Repairs the described profile of `old_text`, and checks that a second repair changes nothing.
Profile repair_to(const CountedCode &new_code, const std::string &old_text, Mode mode) {
  Profile repaired = repair(CountedCode(old_text, mode).described(), new_code.program());
  CHECK(require_ok(match(repaired, new_code.program())).maps.empty());
  CHECK(to_bytes(repair(repaired, new_code.program())) == to_bytes(repaired));
  return repaired;
}

} // namespace

TEST_CASE("describing a fresh profile changes none of its counts", "[described]") {
  CountedCode code(kGlobals + branches("main", kShift, kLoop), GENERATE(Mode::Line, Mode::Probe));
  Profile described = code.described();
  CHECK(described.has_descriptions());
  CHECK(to_text(described) == to_text(code.recorded()));
}

TEST_CASE("branches that change places take their counts along", "[described]") {
  Mode mode = GENERATE(Mode::Line, Mode::Probe);
  std::string old_text = kGlobals + branches("main", kShift, kDivide);
  CountedCode edited(kGlobals + branches("main", kDivide, kShift), mode);
  CHECK(to_text(repair_to(edited, old_text, mode)) == to_text(edited.recorded()));

  // The lines, the probes and their checksum are all as they were.
  Match guessed = require_ok(match(CountedCode(old_text, mode).recorded(), edited.program()));
  CHECK(guessed.maps.empty());
}

TEST_CASE("an unchanged function keeps counts that seem not to fit", "[described]") {
  CountedCode code(kGlobals + "void main() {\n  first(); // 10\n  second(); // 10\n}\n",
                   Mode::Line);
  Profile described = code.described();
  Function main = *described.functions().begin();
  uint64_t checksum = main.root().checksum();
  std::string bytes = require_ok(described.description(main.name(), checksum));

  Profile odd = parse("main:20:10\n 2: 10 first:10\n 3: 10 second:10\n");
  CHECK_FALSE(require_ok(match(odd, code.program())).maps.empty());
  Match description;
  NameId name = description.names.intern("main");
  description.descriptions.push_back({name, 0, name, checksum, bytes});
  CHECK(to_text(repair(require_ok(apply_match(odd, description)), code.program())) == to_text(odd));
}

TEST_CASE("functions that only pointers lead to are renamed by their content", "[described]") {
  Mode mode = GENERATE(Mode::Line, Mode::Probe);
  std::string main = kGlobals + "void main() {\n  a = 1; // 5\n}\n";
  std::string old_text =
      main + branches("one", kShift + kLoop, kDivide) + branches("two", kDivide + kLoop, kShift);
  CountedCode renamed(main + branches("left", kDivide + kLoop, kShift) +
                          branches("right", kShift + kLoop, kDivide),
                      mode);
  Match found = require_ok(match(CountedCode(old_text, mode).described(), renamed.program()));
  REQUIRE(renames_of(found) == Renames{"one right", "two left"});
  CHECK(found.renames[0].evidence.content);
  CHECK(to_text(repair_to(renamed, old_text, mode)) == to_text(renamed.recorded()));
}

TEST_CASE("functions that swap names swap their counts", "[described]") {
  Mode mode = GENERATE(Mode::Line, Mode::Probe);
  auto text = [](const std::string &first, const std::string &second) {
    return kGlobals + branches(first, kShift, kDivide) + branches(second, kDivide, kShift) +
           "void main() {\n  " + first + "(); // 1000\n  " + second + "(); // 1000\n}\n";
  };
  CountedCode swapped(text("two", "one"), mode);
  CHECK(to_text(repair_to(swapped, text("one", "two"), mode)) == to_text(swapped.recorded()));
}

TEST_CASE("code that moves into a helper or out of one keeps its counts", "[described]") {
  Mode mode = GENERATE(Mode::Line, Mode::Probe);
  std::string moved = kDivide + kLoop;
  std::string whole = kGlobals + branches("main", kShift + moved, "");
  std::string split = kGlobals + "void helper() {\n" + moved + "}\n" +
                      branches("main", kShift, "  helper(); // 1000\n");
  auto has = [](const std::map<Location, uint64_t> &counts, const Profile &profile,
                uint64_t count) {
    auto right = std::ranges::find(counts, count, [](const auto &line) { return line.second; });
    REQUIRE(right != counts.end());
    return contains(to_text(profile),
                    " " + std::to_string(right->first.line) + ": " + std::to_string(count) + "\n");
  };

  CountedCode with_helper(split, mode);
  Profile extracted = repair_to(with_helper, whole, mode);
  CHECK(contains(to_text(extracted), ": helper:"));
  CHECK(has(counts_in(with_helper.recorded(), "helper"), extracted, 4000));
  CHECK(has(counts_in(with_helper.recorded(), "helper"), extracted, 20));

  CountedCode without(whole, mode);
  Profile joined = repair_to(without, split, mode);
  CHECK_FALSE(contains(to_text(joined), "helper"));
  CHECK(has(counts_in(without.recorded(), "main"), joined, 4000));
  CHECK(has(counts_in(without.recorded(), "main"), joined, 20));
}

TEST_CASE("a chain of repairs stays described", "[described]") {
  Mode mode = GENERATE(Mode::Line, Mode::Probe);
  std::array<std::string, 3> parts = {kShift, kDivide, kLoop};
  auto text = [&] { return kGlobals + branches("main", parts[0] + parts[1], parts[2]); };
  Profile profile = CountedCode(text(), mode).described();
  for (int step = 0; step < 3; step++) {
    std::ranges::rotate(parts, parts.begin() + 1);
    CountedCode next(text(), mode);
    profile = repair(open_bytes(to_bytes(profile)), next.program());
    CHECK(counts_in(profile, "main") == counts_in(next.recorded(), "main"));
  }
}

TEST_CASE("each of 10,000 blocks finds its place after a shuffle", "[described]") {
  std::vector<std::string> cases;
  for (int i = 0; i < 5000; i++)
    cases.push_back("  if (a == " + std::to_string(i) + ") // 9000\n    b = b * " +
                    std::to_string(i + 2) + "; // " + std::to_string(i + 1) + "\n");
  auto text = [&] {
    std::string body;
    for (const std::string &one : cases)
      body += one;
    return kGlobals + "void main() {\n" + body + "}\n";
  };
  Profile old = CountedCode(text(), Mode::Line).described();
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): the test must repeat.
  for (int cut = 0; cut < 20; cut++)
    std::ranges::rotate(cases.begin() + cut * 100L,
                        cases.begin() + 2000 + static_cast<long>(random() % 3000), cases.end());
  CountedCode shuffled(text(), Mode::Line);
  CHECK(counts_in(repair(old, shuffled.program()), "main") ==
        counts_in(shuffled.recorded(), "main"));
}

} // namespace sprof::test
