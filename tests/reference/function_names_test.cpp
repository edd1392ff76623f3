// A name means the same to every option that takes one. sprof-merge's --function is not among
// them: it takes llvm-profdata's regular expression.
#include "support/testing.h"

#include <set>

using namespace sprof;
using namespace sprof::test;

namespace {

using Symbols = std::set<std::string>;
using Words = std::vector<std::string>;

const std::string kLayInt = "_ZN4farm3layEi";
const std::string kLayLong = "_ZN4farm3layEl";
const std::string kLayer = "_ZN4farm5layerEv";
const std::string kBrewHere = "_ZL4brewi.__uniq.11";
const std::string kBrewThere = "_ZL4brewi.__uniq.22";
const std::string kTidy = "tidy.__uniq.33";
const Symbols kAll = {kLayInt, kLayLong, kLayer, kBrewHere, kBrewThere, kTidy, "feed", "feed_all"};

struct Spelling {
  std::string typed;
  Symbols meant;
  /// It is a whole symbol or a GUID, so a profile of MD5 hashes needs no other source of names.
  bool can_be_hashed = false;
};

const Spelling kSpellings[] = {
    {kLayInt, {kLayInt}, true},
    {Name(guid_of(kLayInt)).str(), {kLayInt}, true},
    {kLayInt + ".llvm.7", {kLayInt}, true},
    {"farm::lay(int)", {kLayInt}},
    {"farm::lay", {kLayInt, kLayLong}},
    {"feed", {"feed"}, true},
    {kBrewHere, {kBrewHere}, true},
    {kBrewHere + ".llvm.7", {kBrewHere}, true},
    {"_ZL4brewi", {kBrewHere, kBrewThere}},
    {"brew", {kBrewHere, kBrewThere}},
    {"brew(int)", {kBrewHere, kBrewThere}},
    {"brew(int) (.__uniq.22)", {kBrewThere}},
    {"brew(int) [clone .__uniq.22] [clone .llvm.7]", {kBrewThere}},
    {"tidy", {kTidy}},
    {"_ZL4brewi.__uniq.99", {}},
    {"absent", {}},
};

// Each function has a count of its own, by which any report shows it.
uint64_t count_of(const std::string &symbol) {
  constexpr uint64_t kFirstCount = 771;
  return kFirstCount + static_cast<uint64_t>(std::distance(kAll.begin(), kAll.find(symbol)));
}

std::string text_of_all() {
  std::string text;
  for (const std::string &symbol : kAll) {
    std::string count = std::to_string(count_of(symbol));
    text += symbol + ":" + count + ":1\n 1: " + count + "\n";
  }
  return text;
}

template <class Predicate> Symbols symbols_where(Predicate predicate) {
  Symbols symbols;
  std::ranges::copy_if(kAll, std::inserter(symbols, symbols.end()), predicate);
  return symbols;
}

Symbols counted_in(const std::string &output, const std::string &before) {
  return symbols_where([&](const std::string &symbol) {
    return contains(output, before + std::to_string(count_of(symbol)));
  });
}

} // namespace

TEST_CASE("a name means the same functions to every tool") {
  enum Names { Strings, Hashes, NamedHashes };
  Names names = GENERATE(Strings, Hashes, NamedHashes);
  TempDir dir;
  std::string text = dir.write("text.prof", text_of_all());
  std::string profile =
      dir.write("a.prof", to_bytes(parse(text_of_all()), {.md5_names = names != Strings}));
  std::string other = dir.write("other.prof", "other:1:1\n 1: 1\n");
  auto output_of = [&](Words command) {
    if (names == NamedHashes)
      command.insert(command.end(), {"--names-from", text});
    return run(command).out;
  };

  for (const auto &[typed, meant, can_be_hashed] : kSpellings) {
    CAPTURE(names, typed);
    Symbols expected = names != Hashes || can_be_hashed ? meant : Symbols{};
    CHECK(counted_in(output_of({"sprof-dump", profile, "--format=text", "--function", typed}),
                     " 1: ") == expected);
    CHECK(counted_in(output_of({"sprof-diff", profile, other, "--json", "--function", typed}),
                     "\"old_samples\": ") == expected);
    Symbols left = counted_in(
        output_of({"sprof-merge", profile, "--format=text", "-o=-", "--remove", typed}), " 1: ");
    CHECK(symbols_where([&](const std::string &symbol) { return !left.contains(symbol); }) ==
          expected);
  }
}

TEST_CASE("sprof-match explains the same functions, and finds hashes through the new program") {
  if (!contains(SPROF_TOOLS, "sprof-match"))
    return report_skip("needs sprof-match");
  bool md5 = GENERATE(false, true);
  TempDir dir;
  std::string newer = dir.write("newer.prof", text_of_all());
  std::string old = dir.write("old.prof", to_bytes(parse(text_of_all()), {.md5_names = md5}));
  for (const Spelling &spelling : kSpellings) {
    std::string report = run_ok({"sprof-match", old, newer, "--explain", spelling.typed});
    CAPTURE(md5, spelling.typed, report);
    CHECK(symbols_where([&](const std::string &symbol) {
            std::string in_profile = md5 ? Name(guid_of(symbol)).str() : symbol;
            return contains(report, "'" + in_profile + "' keeps its name");
          }) == spelling.meant);
  }
}

TEST_CASE("a suffix is cut where the profile keeps none, and not where it keeps others") {
  TempDir dir;
  std::string plain = "_ZL4brewi:7:1\n 1: 7\n";
  bool md5 = GENERATE(false, true);
  std::string profile = dir.write("a.prof", to_bytes(parse(plain), {.md5_names = md5}));
  CHECK(contains(run_ok({"sprof-dump", profile, "--function", kBrewHere}), "total 7"));
  std::string mixed = dir.write("mixed.prof", plain + kTidy + ":1:1\n 1: 1\n");
  CHECK(run({"sprof-dump", mixed, "--function", kBrewHere}).status == 1);
  if (md5)
    CHECK(contains(run({"sprof-dump", profile, "--function", "brew"}).err, "--names-from"));
}

TEST_CASE("a part of a name still selects in sprof-diff, and a pattern in sprof-merge") {
  TempDir dir;
  std::string profile = dir.write("a.prof", text_of_all());
  std::string other = dir.write("other.prof", "other:1:1\n 1: 1\n");
  auto listed = [&](const std::string &option) {
    return counted_in(run_ok({"sprof-diff", profile, other, "--json", option}),
                      "\"old_samples\": ");
  };
  CHECK(listed("--function=farm::") == Symbols{kLayInt, kLayLong, kLayer});
  CHECK(listed("--containing=feed") == Symbols{"feed", "feed_all"});
  CHECK(
      contains(run({"sprof-diff", profile, other, "--function=fead"}).err, "did you mean 'feed'"));
  CHECK(counted_in(run_ok({"sprof-merge", profile, "--text", "-o", "-", "--function=^fe+d"}),
                   " 1: ") == Symbols{"feed", "feed_all"});
}
