// The edits of sprof/edit.h, through the public API.
#include "core/random_profile.h"
#include "sprof/edit.h"
#include "sprof/match_together.h"
#include "stored_descriptions/described.h"
#include "toolbox/tools.h"

#include <array>
#include <map>
#include <set>

namespace sprof::test {
namespace {

constexpr const char *kNested = "main:1000:1\n"
                                " 1: 100 lay:60 peck:40\n"
                                " 2: feed:900\n"
                                "  1: 200\n"
                                "  2: lay:700\n"
                                "   1: 300\n"
                                "   2: peck:400\n"
                                "    1: 400\n"
                                "lay:50:60\n"
                                " 1: 50 peck:7\n"
                                "peck:50:40\n"
                                " 1: 50\n";

std::string text_of(const Source &source) { return without_lines(to_text(source), "#"); }

Reader reopened(const Source &source, const WriteOptions &options, const TempDir &folder) {
  return require_ok(Reader::open(folder.write("reopened", to_bytes(source, options))));
}

std::set<std::string> keys_of(const Source &source) {
  std::set<std::string> keys;
  require_ok(for_each_function(source, [&](Function function) {
    keys.insert(key_text(source.names(), function.name(), function.callers()));
  }));
  return keys;
}

// What outlining must preserve: for each function, its line counts apart from those of the calls
// that outlining adds, each of which comes with a target of the same count.
std::map<uint64_t, uint64_t> samples_less_calls(const Source &source) {
  std::map<uint64_t, uint64_t> sums;
  require_ok(for_each_version(source, 1, [&](Function version, FunctionIndex, unsigned) {
    for (Node node : version.nodes()) {
      uint64_t &sum = sums[static_cast<uint64_t>(source.names()[node.name()].guid())];
      for (const Line &line : node.lines())
        sum += line.count;
      for (const Target &target : node.targets())
        sum -= target.count;
    }
    return Result<void>();
  }));
  return sums;
}

void check_caps(Node node, size_t depth, uint32_t max_depth, uint32_t max_inlinees) {
  REQUIRE(depth <= max_depth);
  std::map<Location, std::set<NameId>> calls;
  for (Node inlinee : node.inlinees()) {
    calls[inlinee.site()].insert(inlinee.name());
    REQUIRE(calls[inlinee.site()].size() <= max_inlinees);
    check_caps(inlinee, depth + 1, max_depth, max_inlinees);
  }
}

// A program of one function, whose lines 1 to 3 make the `calls`.
Program program_with(std::string_view name,
                     const std::vector<std::pair<uint32_t, std::string>> &calls) {
  Program program;
  ProgramFunction function{.name = program.names.intern(name), .code = CodeKind::LlvmIr};
  for (const auto &[line, callee] : calls) {
    function.places.push_back({{line, 0}, 0, line});
    function.calls.push_back({{line, 0}, std::nullopt});
    if (!callee.empty())
      function.calls.back().callee = program.names.intern(callee);
  }
  program.functions.push_back(function);
  return program;
}

} // namespace

TEST_CASE("the N hottest functions stay, and ties go by name") {
  Profile profile = parse(kNested);
  auto kept = [&](uint32_t count) {
    return keys_of(*require_ok(keep_hottest_functions(profile, count)));
  };
  CHECK(kept(0).empty());
  CHECK(kept(2) == std::set<std::string>{"main", "lay"});
  CHECK(kept(9).size() == 3);
}

TEST_CASE("the contexts of a function count as one function") {
  Profile profile = parse("[main]:50:1\n 1: 50\n"
                          "[main:1 @ lay]:30:1\n 1: 30\n"
                          "[main:2 @ lay]:30:1\n 1: 30\n");
  CHECK(keys_of(*require_ok(keep_hottest_functions(profile, 1))) ==
        std::set<std::string>{"main:1 @ lay", "main:2 @ lay"});
}

TEST_CASE("a list names functions by symbol, IR name, GUID or source name") {
  TempDir folder;
  bool md5 = GENERATE(false, true);
  Reader reader = reopened(parse("a:1:1\n 1: 1\nb:1:1\n 1: 1\nc:1:1\n 1: 1\nd:1:1\n 1: 1\n"
                                 "_ZN4farm3layEi:1:1\n 1: 1\n"),
                           {.md5_names = md5}, folder);
  Words entries = {"a", "b.llvm.42", Name(guid_of("c")).str(), "farm::lay", "gone"};
  ListedNames listed = require_ok(find_listed(reader, entries));
  CHECK(listed.absent == (md5 ? Words{"farm::lay", "gone"} : Words{"gone"}));
  CHECK(require_ok(keep_functions(reader, listed.found))->function_count() == (md5 ? 3 : 4));
}

TEST_CASE("a list takes a bare C++ name, and a static's IR name in an MD5 profile") {
  TempDir folder;
  Profile profile = parse("_Z4brewv:1:1\n 1: 1\nf.__uniq.11:1:1\n 1: 1\n");
  CHECK(require_ok(find_listed(profile, Words{"brew"})).found.size() == 1);
  Reader hashed = reopened(profile, {.md5_names = true}, folder);
  CHECK(require_ok(find_listed(hashed, Words{"f.__uniq.11.llvm.7"})).found.size() == 1);
}

TEST_CASE("a list may leave out a static function's suffix, but not give another") {
  Profile profile = parse("f.__uniq.1:1:1\n 1: 1\nf.__uniq.2:1:1\n 1: 1\ng:1:1\n 1: 1\n");
  auto count_found = [&](const std::string &entry) {
    return require_ok(find_listed(profile, Words{entry})).found.size();
  };
  CHECK(count_found("f") == 2);
  CHECK(count_found("f.__uniq.2.llvm.7") == 1);
  CHECK(count_found("g.__uniq.3") == 0);
}

TEST_CASE("a call with several callees in any copies is indirect") {
  Profile profile = parse("f:90:1\n"
                          " 1: 10 a:6 b:4\n"
                          " 2: 10 direct:10\n"
                          " 3: 10 a:10\n"
                          " 4: 10 a:10\n"
                          " 4: b:20\n"
                          "  1: 20\n"
                          " 5: f:30\n"
                          "  3: 30 b:30\n");
  CHECK(text_of(*require_ok(drop_indirect_targets(profile))) == "f:90:1\n"
                                                                " 1: 10\n"
                                                                " 2: 10 direct:10\n"
                                                                " 3: 10\n"
                                                                " 4: 10\n"
                                                                " 4: b:20\n"
                                                                "  1: 20\n"
                                                                " 5: f:30\n"
                                                                "  3: 30\n");
}

TEST_CASE("a description says which calls are indirect") {
  Profile plain = parse("f:30:1\n 1: 10 a:10\n 2: 10 b:10 c:10\n 3: 10 d:10\n");
  Program code = program_with("f", {{1, ""}, {2, "b"}, {2, "c"}, {3, "d"}});
  TempDir folder;
  Reader reader =
      reopened(require_ok(apply_match(plain, require_ok(match(plain, code)))), {}, folder);
  REQUIRE(reader.has_descriptions());
  View edited = require_ok(drop_indirect_targets(reader));
  CHECK(text_of(*edited) == "f:30:1\n 1: 10\n 2: 10 b:10 c:10\n 3: 10 d:10\n");
  CHECK(samples_by_body(reopened(*edited, {}, TempDir())) == samples_by_body(reader));
}

TEST_CASE("an inlinee that is too deep joins its function's record, and leaves a call") {
  CHECK(text_of(require_ok(cap_inlining(parse(kNested), {.max_depth = 1}))) ==
        "lay:750:360\n"
        " 1: 350 peck:7\n"
        " 2: peck:400\n"
        "  1: 400\n"
        "main:600:1\n"
        " 1: 100 lay:60 peck:40\n"
        " 2: feed:500\n"
        "  1: 200\n"
        "  2: 300 lay:300\n"
        "peck:50:40\n"
        " 1: 50\n");
}

TEST_CASE("the cap on one call's inlinees holds for a record that gains some") {
  Profile profile = parse("main:70:1\n"
                          " 1: hot:40\n"
                          "  1: 40\n"
                          " 1: f:30\n"
                          "  1: a:30\n"
                          "   1: 30\n"
                          "f:20:1\n"
                          " 1: b:20\n"
                          "  1: 20\n");
  CHECK(text_of(require_ok(cap_inlining(profile, {.max_inlinees = 1}))) == "main:70:1\n"
                                                                           " 1: 30 f:30\n"
                                                                           " 1: hot:40\n"
                                                                           "  1: 40\n"
                                                                           "f:50:31\n"
                                                                           " 1: 20 b:20\n"
                                                                           " 1: a:30\n"
                                                                           "  1: 30\n"
                                                                           "b:20:20\n"
                                                                           " 1: 20\n");
}

TEST_CASE("contexts are cut where their nested form would be") {
  Profile profile = parse("[main:1 @ a]:9:1\n 1: 9\n"
                          "[main:1 @ a:2 @ b]:8:1\n 1: 8\n"
                          "[main:1 @ a:2 @ b:3 @ c]:7:1\n 1: 7\n"
                          "[main:1 @ d]:10:1\n 1: 10\n");
  CHECK(keys_of(require_ok(cap_inlining(profile, {.max_depth = 1}))) ==
        std::set<std::string>{"main:1 @ a", "main:1 @ d", "b", "b:3 @ c"});
  CHECK(keys_of(require_ok(cap_inlining(profile, {.max_inlinees = 1}))) ==
        std::set<std::string>{"main:1 @ a", "main:1 @ a:2 @ b", "main:1 @ a:2 @ b:3 @ c", "d"});
}

TEST_CASE("an inlinee that its function's record repeats is not added to that again") {
  Profile nested = require_ok(nest(parse("[main]:5:1\n 1: 5 a:4\n[main:1 @ a]:9:4\n 1: 9\n"),
                                   /*merged_base_profiles=*/true));
  Profile capped = require_ok(cap_inlining(nested, {.max_depth = 0}));
  CHECK(capped[require_some(capped.find("a"))].total() == 9);
}

TEST_CASE("caps hold in every version, lose no sample, and do not depend on threads") {
  uint64_t seed = GENERATE(1, 2, 3);
  Traits traits{.context_sensitive = GENERATE(false, true), .probe_based = GENERATE(false, true)};
  auto [max_depth, max_inlinees] = GENERATE(table<uint32_t, uint32_t>({{0, 9}, {1, 9}, {9, 1}}));
  CAPTURE(seed, traits.context_sensitive, traits.probe_based, max_depth, max_inlinees);
  Profile profile = random_described(seed, traits, 2);
  Profile capped = require_ok(cap_inlining(profile, {max_depth, max_inlinees}));
  require_ok(for_each_version(
      capped, 1,
      [&, depth = max_depth, width = max_inlinees](Function version, FunctionIndex, unsigned) {
        check_caps(version.root(), version.callers().size(), depth, width);
        return Result<void>();
      }));
  CHECK(samples_less_calls(capped) == samples_less_calls(profile));
  SamplesByBody after = samples_by_body(capped);
  for (const auto &[body, samples] : samples_by_body(profile))
    CHECK(after[body] >= samples);
  CHECK(to_bytes(require_ok(cap_inlining(capped, {max_depth, max_inlinees}))) == to_bytes(capped));
  CHECK(to_bytes(require_ok(cap_inlining(profile, {max_depth, max_inlinees}, {.threads = 3}))) ==
        to_bytes(capped));
}

TEST_CASE("folded copies differ only in names") {
  Profile profile = parse("c:30:1\n 1: 10\n 2: x:20\n  1: 20\n"
                          "a:30:9\n 1: 10\n 2: y:20\n  1: 20\n"
                          "b:30:1\n 1: 10\n 2: z:20\n  1: 20\n"
                          "other_count:30:1\n 1: 20\n 2: z:10\n  1: 10\n"
                          "other_site:30:1\n 1: 10\n 3: z:20\n  1: 20\n"
                          "calls_p:5:1\n 1: 5 p:5\n"
                          "calls_q:5:1\n 1: 5 q:5\n"
                          "empty:0:0\n 1: 0\n"
                          "empty_too:0:0\n 1: 0\n");
  std::vector<FoldedCopies> groups = require_ok(find_folded_copies(profile, 2));
  REQUIRE(groups.size() == 1);
  CHECK(groups[0].samples == 30);
  CHECK(profile.names()[groups[0].names.front()] == Name("a"));
  CHECK(require_ok(tally(*require_ok(drop_folded_copies(profile, groups)))) ==
        Tally{.records = 6, .inlinees = 2, .targets = 2, .samples = 70});
  CHECK(require_ok(find_folded_copies(profile, 4)).empty());
  CHECK(require_error(find_folded_copies(profile, 1)).code == ErrorCode::InvalidArgument);
  CHECK(require_error(drop_folded_copies(Profile(), groups)).code == ErrorCode::InvalidArgument);
}

TEST_CASE("an equalized weight is exact, or close if its terms would overflow") {
  Weight exact = equalized_weight({3, 2}, 40, 100);
  CHECK(std::pair(exact.numerator, exact.denominator) == std::pair<uint64_t, uint64_t>(15, 4));
  CHECK(equalized_weight({3, 2}, 0, 100).numerator == 3);
  Weight close = equalized_weight({900'001, 1'000'000}, uint64_t{1} << 60, uint64_t{3} << 60);
  CHECK(close.numerator / (close.denominator / 1000) == 2700);
}

TEST_CASE("one match repairs what only the second profile has") {
  Profile first = parse("f:20:1\n 1: 10 a:10\n 2: 10 b:10\n");
  Profile second = parse("f:12:1\n 1: 5 a:5\n 3: 7 c:7\n");
  Program code = program_with("f", {{11, "a"}, {12, "b"}, {13, "c"}});
  Match found = require_ok(match_together(std::array<const Source *, 2>{&first, &second}, code));
  CHECK(text_of(require_ok(apply_match(first, found))) == "f:20:1\n 11: 10 a:10\n 12: 10 b:10\n");
  CHECK(text_of(require_ok(apply_match(second, found))) == "f:12:1\n 11: 5 a:5\n 13: 7 c:7\n");
}

} // namespace sprof::test
