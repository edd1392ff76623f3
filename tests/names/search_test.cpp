// A symbol's spellings, and finding the symbol that a person means.
#include "names/abbreviate.h"
#include "names/name_list.h"
#include "sprof/search.h"
#include "support/testing.h"

namespace sprof::test {
namespace {

using Texts = std::vector<std::string_view>;

NameList list_of(const Texts &symbols) {
  NameList names;
  for (std::string_view symbol : symbols)
    names.add(symbol);
  return names;
}

Texts texts_of(const Names &names, const std::vector<NameId> &ids) {
  Texts texts;
  for (NameId id : ids)
    texts.push_back(names[id].text());
  return texts;
}

Texts search(const Texts &symbols, std::string_view query) {
  NameList names = list_of(symbols);
  return texts_of(names, search_names(names, query));
}

bool finds(std::string_view symbol, std::string_view query) {
  return search({symbol}, query).size() == 1;
}

} // namespace

TEST_CASE("a symbol's spellings come longest first, without repeats", "[names]") {
  CHECK(spellings_of("f", SuffixPolicy::All, false) == Texts{"f"});
  CHECK(spellings_of("f.llvm.7", SuffixPolicy::All, false) == Texts{"f.llvm.7", "f"});
  CHECK(spellings_of("f.cold.llvm.7", SuffixPolicy::All, false) ==
        Texts{"f.cold.llvm.7", "f.cold", "f"});
  for (SuffixPolicy policy : {SuffixPolicy::Selected, SuffixPolicy::None})
    CHECK(spellings_of("f.cold.llvm.7", policy, false) == Texts{"f.cold.llvm.7", "f.cold"});
  CHECK(spellings_of("f.__uniq.4", SuffixPolicy::Selected, true) == Texts{"f.__uniq.4"});
  CHECK(spellings_of("f.__uniq.4", SuffixPolicy::Selected, false) == Texts{"f.__uniq.4", "f"});
}

TEST_CASE("many queries at once find what each finds alone", "[names]") {
  NameList names = list_of({"_ZN4farm3layEi", "_ZN4farm3layEv", "_ZN4barn3layEv", "_Z4brewv",
                            "_ZN4farm3Hen5cluckEv.__uniq.1", "_ZN4farm3Hen5cluckEv.__uniq.2",
                            "_ZN4farm3HenplERKS0_", "_ZNSs5clearEv", "feed", "?price@shop@@YAHXZ"});
  names.add(guid_of("hashed"));
  const std::vector<std::pair<std::string, std::vector<uint32_t>>> expected = {
      {"farm::lay", {0, 1}},
      {"barn::lay()", {2}},
      {"brew", {3}},
      {"farm::Hen::cluck", {4, 5}},
      {"_ZN4farm3Hen5cluckEv", {4, 5}},
      {"farm::Hen::cluck() (.__uniq.2)", {5}},
      {"farm::Hen::operator+", {6}},
      {"std::string::clear", {7}},
      {"feed.llvm.7", {8}},
      {Name(guid_of("feed")).str(), {8}},
      {"shop::price", {9}},
      {"hashed", {10}},
      {"brew", {3}},
      {"lay", {}},
      {"", {}}};
  std::vector<std::string> queries;
  queries.reserve(expected.size());
  for (const auto &[query, ids] : expected)
    queries.push_back(query);
  std::vector<std::vector<NameId>> found = search_names(names, queries, 2);
  for (size_t i = 0; i < queries.size(); i++) {
    CAPTURE(queries[i]);
    CHECK(std::ranges::equal(found[i], expected[i].second, {},
                             [](NameId id) { return index_of(id); }));
    CHECK(found[i] == search_names(names, queries[i]));
  }
}

TEST_CASE("interning spellings serves profiles with and without unique suffixes", "[names]") {
  NameTable names;
  intern_spellings(names, "f.cold.__uniq.4.llvm.7");
  intern_spellings(names, Guid{5});
  CHECK(names.size() == 5);
  for (Name name : std::vector<Name>{"f.cold.__uniq.4", "f.cold", "f", Guid{5}})
    CHECK(names.find(name));
}

TEST_CASE("a name without template arguments finds every instance", "[names]") {
  std::string_view of_char = "_ZN4farm3layIcEEvT_"; // void farm::lay<char>(char)
  std::string_view of_int = "_ZN4farm3layIiEEvT_";  // void farm::lay<int>(int)
  Texts symbols = {of_int, "_ZN4farm5layerEv", of_char, "_ZN4barn3layIiEEvT_"};
  CHECK(search(symbols, "farm::lay") == Texts{of_char, of_int});
  CHECK(search(symbols, "farm::lay<...>") == Texts{of_char, of_int});
  CHECK(search(symbols, "farm::lay<int>") == Texts{of_int});
  CHECK(search(symbols, "void farm::lay<char>(char)") == Texts{of_char});
  CHECK(search(symbols, "lay").empty());
  CHECK(finds("_ZN4farm4CoopIiE5countEv", "farm::Coop::count"));
}

TEST_CASE("a template is found whatever it returns", "[names]") {
  // farm::layer farm::lay<int>()
  CHECK(finds("_ZN4farm3layIiEENS_5layerEv", "farm::lay"));
  // decltype(fp) farm::lay<int>(int)
  CHECK(finds("_ZN4farm3layIiEEDtfp_ET_", "farm::lay"));
}

TEST_CASE("a type or a qualifier in a name is not taken for the function", "[names]") {
  CHECK_FALSE(finds("_ZN4farm3layIiEENS_5layerEv", "farm::layer"));
  CHECK_FALSE(finds("_Z4feedi3Heni", "Hen")); // feed(int, Hen, int)
  CHECK_FALSE(finds("_ZNK3Hen5constEv", "const"));
}

TEST_CASE("names that a symbol does not spell out are found too", "[names]") {
  CHECK(finds("_ZN3HenD2Ev", "Hen::~Hen"));
  CHECK(finds("_ZN3HenclEv", "Hen::operator()"));
  CHECK(finds("_ZN12_GLOBAL__N_14feedEv", "(anonymous namespace)::feed"));
  CHECK(finds("_ZN4farm4nameB5cxx11Ev", "farm::name"));
  CHECK(finds("_ZZ4feedvENUt_C2Ev", demangle("_ZZ4feedvENUt_C2Ev"))); // feed()::'unnamed'::()
  CHECK(finds("_ZL4feedv.__uniq.42", "feed"));
  CHECK(finds("_ZN4farm4feed17h0123456789abcdefE", "farm::feed"));
  CHECK(finds("_RNCNvCs1aB_4farm4feed0", "farm::feed::{closure#0}"));
}

TEST_CASE("an exact symbol or GUID hides the names that demangle to it", "[names]") {
  CHECK(search({"_Z4feedv", "feed"}, "feed") == Texts{"feed"});
  CHECK(search({"_Z4feedv", "feed"}, Name(guid_of("feed")).str()) == Texts{"feed"});
  NameList hashed;
  NameId id = hashed.add(guid_of("feed"));
  CHECK(search_names(hashed, "feed") == std::vector{id});
}

TEST_CASE("an abbreviated name can be typed back", "[names]") {
  CHECK(abbreviate("a<b<long long>>::operator<(c<d>)", 30) == "a<b<...>>::operator<(c<d>)");
  CHECK(abbreviate("feed() (.__uniq.42)", 100) == "feed()");
  CHECK(finds("_ZN4farm3layIiEEvT_", abbreviate("void farm::lay<int>(int)", 0)));
}

TEST_CASE("suggestions come nearest first", "[names]") {
  NameList names = list_of({"overfeeding", "_ZN4farm4feelEv", "_ZN4farm4FeedEv", "tractor"});
  CHECK(texts_of(names, suggest_names(names, "farm::feed", 9)) ==
        Texts{"_ZN4farm4FeedEv", "_ZN4farm4feelEv", "overfeeding"});
  CHECK(suggest_names(names, "farm::feed", 1).size() == 1);
}

} // namespace sprof::test
