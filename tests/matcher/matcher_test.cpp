#include "matching.h"

#include "sprof/slice.h"

#include <random>

using namespace sprof;
using namespace sprof::test;

namespace {

Renames renames(std::string_view old, std::string_view today, Coverage coverage = Coverage::Whole,
                const MatchOptions &options = {}) {
  return renames_of(require_ok(match(parse(old), program_of(today, coverage), options)));
}

void check_repair(std::string_view old, std::string_view today, std::string_view right) {
  Program program = program_of(today);
  Profile repaired = repair(parse(old), program);
  CHECK(to_text(repaired) == to_text(parse(right)));
  CHECK(to_text(repair(repaired, program)) == to_text(repaired));
}

constexpr std::string_view kOld = "main:100:1\n 1: 100 bake:100\n"
                                  "bake:300:100\n 1: 100 mix:100\n 2: 100 heat:100\n 4: 100\n";
constexpr std::string_view kRenamed = "main:0:0\n 1: 0 roast:0\n"
                                      "roast:0:0\n 1: 0 mix:0\n 2: 0 heat:0\n 4: 0\n";

} // namespace

TEST_CASE("lines move without any call to go by", "[matcher]") {
  check_repair("f:130:10\n 1: 10\n 2: 100\n 2.1: 10\n 5: 10\n",
               "f:0:0\n 4: 0\n 5: 0\n 5.1: 0\n 8: 0\n",
               "f:130:10\n 4: 10\n 5: 100\n 5.1: 10\n 8: 10\n");
}

TEST_CASE("a new block gets no entry, and the record gets the new checksum", "[matcher]") {
  check_repair(
      "f:40:10\n 1: 10\n 2: 10 a:10\n 3: 10 b:10\n 4: 10\n !CFGChecksum: 7\n",
      "f:0:0\n 1: 0\n 2: 0 a:0\n 3: 0\n 4: 0 c:0\n 5: 0\n 6: 0 b:0\n 7: 0\n !CFGChecksum: 8\n",
      "f:40:10\n 1: 10\n 2: 10 a:10\n 6: 10 b:10\n 7: 10\n !CFGChecksum: 8\n");
}

TEST_CASE("the control-flow graph keeps a loop's count inside the loop", "[matcher]") {
  Program program = program_of("f:0:0\n 1: 0\n 2: 0\n 3: 0\n 4: 0\n !CFGChecksum: 8\n");
  program.functions[0].places = {{{1}, 0}, {{2}, 1}, {{3}, 2}, {{4}, 3}};
  program.functions[0].edges = {{0, 1}, {0, 2}, {1, 2}, {2, 2}, {2, 3}};
  CHECK(to_text(repair(parse("f:920:10\n 1: 10\n 2: 900\n 3: 10\n !CFGChecksum: 7\n"), program)) ==
        to_text(parse("f:920:10\n 1: 10\n 3: 900\n 4: 10\n !CFGChecksum: 8\n")));
}

TEST_CASE("an indirect call, an inlinee and flow-sensitive bits all move", "[matcher]") {
  check_repair("f:60:10\n 1: 10 a:6 b:4\n 2.513: 20\n 3: g:30\n  1: 10 c:10\n  2: 20\n",
               "f:0:0\n 3: 0 ?:0\n 4.1: 0\n 5: 0 g:0\ng:0:0\n 6: 0 c:0\n 7: 0\n",
               "f:60:10\n 3: 10 a:6 b:4\n 4.513: 20\n 5: g:30\n  6: 10 c:10\n  7: 20\n");
}

TEST_CASE("calls that changed places keep their counts", "[matcher]") {
  check_repair("f:6:1\n 1: 1 a:1\n 2: 2 b:2\n 3: 3 c:3\n",
               "f:0:0\n 1: 0 c:0\n 2: 0 a:0\n 3: 0 b:0\n",
               "f:6:1\n 1: 3 c:3\n 2: 1 a:1\n 3: 2 b:2\n");
}

TEST_CASE("an inlinee whose call is gone joins its own record", "[matcher]") {
  check_repair("f:50:10\n 1: 10 a:10\n 2: g:30\n  1: 30\n 3: 10 b:10\n",
               "f:0:0\n 1: 0 a:0\n 2: 0 b:0\ng:0:0\n 1: 0\n",
               "f:20:10\n 1: 10 a:10\n 2: 10 b:10\ng:30:30\n 1: 30\n");
}

TEST_CASE("samples follow code into a new helper", "[matcher]") {
  Profile repaired =
      repair(parse("f:140:10\n 1: 10 a:10\n 2: 10 b:10\n 3: 100\n 4: 10 c:10\n 5: 10 d:10\n"),
             program_of("f:0:0\n 1: 0 a:0\n 2: 0 helper:0\n 3: 0 d:0\nhelper:0:0\n 1: 0 b:0\n 2: "
                        "0\n 3: 0 c:0\n"));
  CHECK(contains(to_text(repaired), " 2: helper:120\n  1: 10 b:10\n  2: 100\n  3: 10 c:10\n"));
}

TEST_CASE("contexts are renamed and moved, and one with no place stays", "[matcher]") {
  check_repair("[main]:20:1\n 1: 10 bake:10\n 2: 10 end:10\n"
               "[main:1 @ bake]:20:10\n 1: 10 mix:10\n 2: 10 heat:10\n"
               "[main:1 @ bake:2 @ heat]:10:10\n 1: 10\n[gone:1 @ heat]:5:5\n 1: 5\n",
               "main:0:0\n 3: 0 roast:0\n 4: 0 end:0\nroast:0:0\n 2: 0 mix:0\n 3: 0 "
               "heat:0\nheat:0:0\n 1: 0\n",
               "[main]:20:1\n 3: 10 roast:10\n 4: 10 end:10\n"
               "[main:3 @ roast]:20:10\n 2: 10 mix:10\n 3: 10 heat:10\n"
               "[main:3 @ roast:3 @ heat]:10:10\n 1: 10\n[gone:1 @ heat]:5:5\n 1: 5\n");
}

TEST_CASE("two claimants split a record by their callers' weight, and two records add up",
          "[matcher]") {
  check_repair(
      "main:100:1\n 1: 75 work:75\n 2: 25 work:25\nwork:200:100\n 1: 100 a:100\n 2: 100 b:100\n",
      "main:0:0\n 1: 0 left:0\n 2: 0 right:0\nleft:0:0\n 1: 0 a:0\n 2: 0 b:0\nright:0:0\n 1: 0 "
      "a:0\n 2: 0 b:0\n",
      "main:100:1\n 1: 75 left:75\n 2: 25 right:25\nleft:150:75\n 1: 75 a:75\n 2: 75 "
      "b:75\nright:50:25\n 1: 25 a:25\n 2: 25 b:25\n");
  check_repair(
      "main:100:1\n 1: 75 left:75\n 2: 25 right:25\nleft:150:75\n 1: 75 a:75\n 2: 75 "
      "b:75\nright:50:25\n 1: 25 a:25\n 2: 25 b:25\n",
      "main:0:0\n 1: 0 work:0\n 2: 0 work:0\nwork:0:0\n 1: 0 a:0\n 2: 0 b:0\n",
      "main:100:1\n 1: 75 work:75\n 2: 25 work:25\nwork:200:100\n 1: 100 a:100\n 2: 100 b:100\n");
}

TEST_CASE("no evidence means no match", "[matcher]") {
  CHECK(renames("alpha:10:1\n 1: 10\n", "omega:0:0\n 1: 0\n").empty());
  CHECK(renames(kOld,
                "main:0:0\n 1: 0 sing:0\nsing:0:0\n 7: 0 hum:0\n 9: 0\n"
                "other:0:0\n 1: 0 mix:0\n 2: 0 heat:0\n 3: 0 main:0\n",
                Coverage::Part)
            .empty());
}

TEST_CASE("a record that may live elsewhere is not given to its twin", "[matcher]") {
  std::string_view old = "bake:300:100\n 1: 100 mix:100\n 2: 100 heat:100\n 3: 100 cool:100\n";
  std::string_view twin = "roast:0:0\n 1: 0 mix:0\n 2: 0 heat:0\n 3: 0 cool:0\n";
  CHECK(renames(old, twin) == Renames{"bake roast"});
  CHECK(renames(old, twin, Coverage::Part).empty());
  Program program = program_of(twin);
  program.elsewhere.push_back(program.names.intern("bake"));
  Match found = require_ok(match(parse(old), program));
  CHECK(found.renames.empty());
  CHECK(found.account.fresh == 300);
}

TEST_CASE("a rule learnt from sure matches reaches functions with no other evidence", "[matcher]") {
  auto [old_lead, old_end, new_lead, new_end, from] =
      GENERATE(table<std::string, std::string, std::string, std::string, std::string>(
          {{"_ZN2v13", "Ev", "_ZN2v23", "Ev", "v1"},
           {"_ZN1SIiE3", "Ev", "_ZN1SIivE3", "Ev", "S"},
           {"_ZN1n3", "Ev", "_ZN1n2v23", "Ev", ""},
           {"old_", "", "new_", "", "old*"},
           {"__dl__Z3", "v", "_Z3", "v", "__dl_*"},
           {"_ZL3", "v.__uniq.11", "_ZL3", "v.__uniq.22", ".__uniq.11"},
           {"_ZN1c3", "17h0123456789abcdefE", "_RNvCs1a_1c3", "", "Rust's legacy mangling"}}));
  CAPTURE(old_lead);
  auto text = [](const std::string &lead, const std::string &end) {
    std::string bodies = lead + "far" + end + ":1:1\n 1: 1\n";
    for (std::string name : {"one", "two", "six"}) {
      bodies += lead + name + end + ":3:1\n 1: 1 " + name + "_a:1\n 2: 1 " + name + "_b:1\n";
      bodies += "use_" + name + ":1:1\n 1: 1 " + lead + name + end + ":1\n";
    }
    return bodies;
  };
  Match found = require_ok(
      match(parse(text(old_lead, old_end)), program_of(text(new_lead, new_end), Coverage::Part)));
  CHECK(renames_of(found).contains(old_lead + "far" + old_end + " " + new_lead + "far" + new_end));
  REQUIRE_FALSE(found.rules.empty());
  CHECK(found.rules[0].from == from);
}

TEST_CASE("suffixes stay with their owners", "[matcher]") {
  std::string old = std::string(kOld) + "bake.cold:5:0\n 9: 5\nmain.part.0:5:0\n 1: 5\n";
  CHECK(renames(old, kRenamed) == Renames{"bake roast", "bake.cold roast.cold"});
  CHECK(renames(kOld,
                "main:0:0\n 1: 0 roast.llvm.7:0\nroast.llvm.7:0:0\n 1: 0 mix:0\n 2: 0 heat:0\n") ==
        Renames{"bake roast"});
  CHECK(renames(kOld, "main:0:0\n 1: 0 x.resume:0\nx.resume:0:0\n 1: 0 mix:0\n 2: 0 heat:0\n")
            .empty());
}

TEST_CASE("a call to a static function does not stand for its global namesake", "[matcher]") {
  CHECK(
      renames("main:9:1\n 1: 5 scan:5\n 2: 4 bake.__uniq.1:4\nscan:5:5\n 1: 5\nbake.__uniq.1:4:4\n "
              "1: 4\n",
              "main:0:0\n 2: 0 bake.__uniq.2:0\n 7: 0 scan.__uniq.3:0\nbake.__uniq.2:0:0\n 1: 0\n",
              Coverage::Part)
          .contains("bake.__uniq.1 bake.__uniq.2"));
}

TEST_CASE("a slice of a text profile has a static function under the name that is looked up",
          "[matcher]") {
  std::string text = "main:9:1\n 1: 9 scan:9\nscan:9:9\n 1: 9\n";
  Program module =
      program_of("main:0:0\n 1: 0 scan.__uniq.3:0\nscan.__uniq.3:0:0\n 1: 0\n", Coverage::Part);
  Reader reader = open_bytes(text);
  Profile part =
      require_ok(repaired_slice(reader, module, require_ok(match_module(reader, module))));
  CHECK(part.find(Name(
      canonical_name("scan.__uniq.3", SuffixPolicy::Selected, part.traits().unique_suffixes))));
}

TEST_CASE("twins that each took over a call of a vanished function share it", "[matcher]") {
  std::string twin = ":0:0\n 0: 0\n 1: 0\n 2: 0\n 2.1: 0\n 2.2: 0\n 3: 0 ext:0\n 4: 0 ext2:0\n";
  CHECK(renames("ca:75:75\n 1: 75 w:75\ncb:25:25\n 1: 25 w:25\n"
                "w:20200:100\n 1: 100\n 2: 10000\n 3: 10000 ext:10000\n 4: 100 ext2:100\n",
                "ca:0:0\n 1: 0 wa:0\ncb:0:0\n 1: 0 wb:0\nwa" + twin + "wb" + twin) ==
        Renames{"w wa", "w wb"});
}

TEST_CASE("reviewed pairs are settled or forbidden", "[matcher]") {
  CHECK(renames(kOld, kRenamed, Coverage::Whole, {require_ok(parse_renames("! bake roast"))})
            .empty());
  CHECK(renames(kOld, kRenamed, Coverage::Whole, {require_ok(parse_renames("bake fry"))}) ==
        Renames{"bake fry"});
}

TEST_CASE("the account, the losses and the explanations say what happened", "[matcher]") {
  Match found =
      require_ok(match(parse(std::string(kOld) + "gone:7:1\n 1: 7\nslid:9:1\n 1: 4 a:4\n 2: 5\n"),
                       program_of(std::string(kRenamed) + "slid:0:0\n 5: 0 a:0\n 6: 0\n"),
                       {.explain = {"roast", "gone", "nobody"}}));
  CHECK(std::tuple(found.account.fresh, found.account.moved, found.account.renamed,
                   found.account.unplaced) == std::tuple(100, 9, 300, 7));
  REQUIRE(found.losses.size() == 1);
  CHECK(found.names[found.losses[0].old_name].text() == "gone");
  CHECK(contains(found.explanations.at(0).lines.at(0), "'bake' is now 'roast'"));
  CHECK(contains(found.explanations.at(1).lines.at(0), "was not matched"));
  CHECK(contains(found.explanations.at(2).lines.at(0), "Neither"));
}

TEST_CASE("an explanation names the rivals, and why each lost", "[matcher]") {
  auto explain = [](const std::string &query) {
    MatchOptions options = {.reviewed = {.renames = {}, .forbidden = {{"bake", "roast"}}},
                            .explain = {query}};
    Match found = require_ok(match(parse(kOld), program_of(kRenamed), options));
    std::string text;
    for (const std::string &line : found.explanations.at(0).lines)
      text += line + "\n";
    return text;
  };
  CHECK(contains(explain("bake"), "Not 'roast' (score"));
  CHECK(contains(explain("roast"), "'roast' has no samples and was given none.\nNot 'bake'"));
  CHECK(contains(explain("roast"), "the pair is forbidden"));
  CHECK(contains(explain("mix"), "'mix' keeps its name.\nIts body is not described"));
}

TEST_CASE("the symbol list and kept names follow a rename", "[matcher]") {
  Profile old = parse(kOld);
  old.add_symbol("bake");
  old.add_symbol("never_sampled");
  old.keep_name("bake");
  Profile repaired = repair(old, program_of(kRenamed));
  CHECK(require_ok(repaired.symbols()) == std::vector<Name>{"never_sampled", "roast"});
  CHECK(repaired.names()[repaired.kept_names()[0]] == Name("roast"));
}

TEST_CASE("a repair is the same at any thread count", "[matcher]") {
  Reader old = require_ok(Reader::open(source_path("tests/data/recorded/lua-5.3-probes.prof")));
  Program today = require_ok(describe_profile(
      require_ok(Reader::open(source_path("tests/data/recorded/lua-5.4-probes.prof")))));
  Match found = require_ok(match(old, today, {.threads = 4}));
  CHECK(to_text(require_ok(apply_match(old, found, 4))) == to_text(repair(old, today)));
}

TEST_CASE("a candidate is loaded on demand, and its checksum decides", "[matcher]") {
  std::string body = ":50:10\n 1: 10\n 2: 10\n 3: 10\n 4: 10\n !CFGChecksum: ";
  std::string bytes = to_bytes(parse("main:20:1\n 1: 10 first:10 second:10\n !CFGChecksum: 1\n"
                                     "first" +
                                     body + "5\nsecond" + body + "6\nstranger" + body + "6\n"));
  Program module = program_of("main:0:0\n 1: 0 fresh:0\n !CFGChecksum: 1\nfresh" + body + "6\n");
  Reader reader = open_bytes(bytes);

  SECTION("with loading") {
    Match found = require_ok(match_module(reader, module));
    CHECK(renames_of(found) == Renames{"second fresh"});
    CHECK(found.renames.at(0).evidence.checksum);
    CHECK(found.records.size() == 2);
    CHECK(reader.loaded().size() <= 3);
    Lookup lookup(reader);
    found.add_renames_to(lookup);
    CHECK(require_some(require_ok(lookup.function("fresh"))).root().checksum() == 6);
  }
  SECTION("without") {
    CHECK(require_ok(match_module(reader, module, {.load_candidates = false})).renames.empty());
    CHECK(reader.records_decoded() == 1);
    require_ok(reader.load("second"));
    CHECK(renames_of(require_ok(match_module(reader, module, {.load_candidates = false}))) ==
          Renames{"second fresh"});
  }
}

TEST_CASE("a program that cannot be matched is refused by name", "[matcher]") {
  CHECK(contains(
      require_error(match(parse("f:1:1\n 1: 1\n !CFGChecksum: 1\n"), program_of(kOld))).what,
      "-fpseudo-probe-for-profiling"));
  CHECK(contains(
      require_error(match(parse(kOld), program_of(kOld), {.limits = {.max_function_locations = 2}}))
          .what,
      "max_function_locations"));
  Program program = program_of(kOld);
  program.functions[0].name = NameId{99};
  CHECK(require_error(match(parse(kOld), program)).code == ErrorCode::InvalidArgument);
}

TEST_CASE("names that would blow up a demangler are matched by their bodies", "[matcher]") {
  std::string doubling = "_Z1f1A1BIS_S_E";
  for (char previous = '1'; previous < '9'; previous++)
    for (int copy = 0; copy < 4; copy++)
      doubling += std::string("S0_IS") + previous + "_S" + previous + "_E";
  for (const std::string &name : {doubling, "_Z1f" + std::string(12000, 'P') + "i",
                                  "_R" + std::string(100000, 'I'), std::string("_ZN17h17hE")}) {
    std::string old = "main:1:1\n 1: 1 " + name + ":1\n";
    old += name + ":3:1\n 1: 1 mix:1\n 2: 1 heat:1\n 4: 1\n";
    CHECK(renames(old, kRenamed).size() == 1);
  }
}

TEST_CASE("a function too large to align in full still moves", "[matcher]") {
  std::mt19937 random(1);
  std::string old = "f:1:1\n";
  std::string today = "f:1:1\n";
  for (int line = 1; line <= 3000; line++) {
    std::string call = ": 1 g" + std::to_string(random() % 4) + ":1\n";
    old += " " + std::to_string(line) + call;
    if (line > 500)
      today += " " + std::to_string(line - 400) + call;
  }
  Match found = require_ok(
      match(parse(old), program_of(today), {.limits = {.max_alignment_cells = 1 << 16}}));
  CHECK(std::ranges::count_if(found.maps.at(0).moves, [](Move move) {
          return move.from.line == move.to.line + 400;
        }) == 2500);
}

TEST_CASE("a renames file reads back as it was written", "[renames]") {
  RenameList list{{{"a b", "#c\n\\x41"}, {"!d", "e"}}, {{"f", "g"}}};
  RenameList back = require_ok(parse_renames(format_renames(list)));
  CHECK(back.renames == list.renames);
  CHECK(back.forbidden == list.forbidden);
  CHECK(require_ok(parse_renames("\xef\xbb\xbf# why\r\n\r\na\tb  \r\n")).renames ==
        std::vector<NamePair>{{"a", "b"}});
  CHECK(require_error(parse_renames("a b\nc\n")).line == 2);
  CHECK(contains(require_error(parse_renames("a b\n! a b\n")).what, "both settled and forbidden"));
}
