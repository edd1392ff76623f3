// Taking a symbol apart, and parsing its demangled name.
#include "names/demangle.h"
#include "names/name_tree.h"
#include "support/testing.h"

namespace sprof::test {
namespace {

using Texts = std::vector<std::string>;

constexpr std::string_view kRustLegacy = "_ZN4farm4feed17h0123456789abcdefE";
// <farm::Hen as farm::Bird>::lay
constexpr std::string_view kRustLegacyImpl =
    "_ZN40_$LT$farm..Hen$u20$as$u20$farm..Bird$GT$3lay17h0123456789abcdefE";

Texts decorations(std::string_view symbol, Decoration::Kind kind) {
  Texts texts;
  for (const SymbolParts::TextDecoration &decoration : split_symbol(symbol).decorations)
    if (decoration.kind == kind)
      texts.push_back(decoration.text);
  return texts;
}

/// The items from `at` up to `end`, with each argument in braces.
std::string outline(const NameTree &tree, const Words &words, uint32_t at, uint32_t end) {
  std::string text;
  for (; at < end; at = tree.items[at].end) {
    const NameItem &item = tree.items[at];
    std::string children = outline(tree, words, at + 1, item.end);
    if (item.kind == NameItem::Argument) {
      text += "{" + children + "}";
      continue;
    }
    text += item.kind == NameItem::Scoped ? "::" : (text.empty() ? "" : " ");
    text += std::string(words[item.word]) + children;
  }
  return text;
}

NameTree parse_cpp(const std::string &demangled, Words &words) {
  return parse_name({Mangling::Itanium, demangled, {}, ""}, words);
}

std::string outline(const std::string &demangled) {
  Words words;
  NameTree tree = parse_cpp(demangled, words);
  return outline(tree, words, 0, static_cast<uint32_t>(tree.items.size()));
}

Texts path(const std::string &demangled) {
  Words words;
  NameTree tree = parse_cpp(demangled, words);
  Texts texts;
  for (uint32_t at : path_of(tree.items, words))
    texts.emplace_back(words[tree.items[at].word]);
  return texts;
}

Texts identifiers(std::string_view symbol) {
  Texts texts;
  for_each_identifier(symbol, [&](std::string_view text) { texts.emplace_back(text); });
  return texts;
}

} // namespace

TEST_CASE("a C++ symbol is split into its name, its decorations and its piece", "[names]") {
  std::string_view symbol = "_ZN4farm4nameB5cxx11Ev.__uniq.42.cold.1.llvm.7";
  SymbolParts parts = split_symbol(symbol);
  CHECK(parts.mangling == Mangling::Itanium);
  CHECK(parts.demangled == "farm::name()");
  CHECK(parts.piece == ".cold");
  CHECK(parts.decorations.size() == 3);
  CHECK(decorations(symbol, Decoration::AbiTag) == Texts{"[abi:cxx11]"});
  CHECK(decorations(symbol, Decoration::UniqueSuffix) == Texts{".__uniq.42"});
  CHECK(decorations(symbol, Decoration::Promotion) == Texts{".llvm.7"});
}

TEST_CASE("the variants of a constructor differ only in a decoration", "[names]") {
  CHECK(split_symbol("_ZN3HenC1Ev").demangled == split_symbol("_ZN3HenC2Ev").demangled);
  CHECK(decorations("_ZN3HenC1Ev", Decoration::Structor) == Texts{"C1"});
  CHECK(decorations("_ZN3HenD0Ev", Decoration::Structor) == Texts{"D0"});
  CHECK(decorations("_ZN3Hen3layEv", Decoration::Structor).empty());
}

TEST_CASE("a linker's prefix is recognised only before a mangled name", "[names]") {
  CHECK(split_symbol("v2_Z4feedv").demangled == "feed()");
  CHECK(decorations("v2_Z4feedv", Decoration::Prefix) == Texts{"v2"});

  SymbolParts plain = split_symbol("set_Zone.part.3");
  CHECK(plain.mangling == Mangling::Plain);
  CHECK(plain.demangled == "set_Zone");
  CHECK(plain.piece == ".part");
  CHECK(plain.decorations.empty());
}

TEST_CASE("both of Rust's schemes give the same name", "[names]") {
  std::string_view v0 = "_RNvCs1aB_4farm4feed";
  CHECK(split_symbol(kRustLegacy).mangling == Mangling::RustLegacy);
  CHECK(split_symbol(v0).mangling == Mangling::RustV0);
  CHECK(split_symbol(kRustLegacy).demangled == "farm::feed");
  CHECK(split_symbol(v0).demangled == "farm::feed");
  CHECK(decorations(kRustLegacy, Decoration::RustHash) == Texts{"h0123456789abcdef"});
  CHECK(decorations(v0, Decoration::Crate) == Texts{"farm[1aB]"});
}

TEST_CASE("the dots inside a legacy Rust symbol are not suffixes", "[names]") {
  std::string promoted = std::string(kRustLegacyImpl) + ".llvm.7";
  CHECK(split_symbol(promoted).demangled == "<farm::Hen as farm::Bird>::lay");
  CHECK(split_symbol(promoted).piece.empty());
  CHECK(parent_symbol_of(promoted) == kRustLegacyImpl);
}

TEST_CASE("a symbol that cannot be demangled is one plain word", "[names]") {
  std::string too_long = "_Z1f" + std::string(kMaxParsedSymbolBytes, 'i');
  for (const std::string &symbol : Texts{"_Z", "_ZN4farm", "_R", "a<b>::c", too_long}) {
    Words words;
    NameTree tree = parse_name(split_symbol(symbol), words);
    CHECK(tree.mangling == Mangling::Plain);
    REQUIRE(tree.items.size() == 1);
    CHECK(words[tree.items[0].word] == symbol);
  }
  Words words;
  CHECK(parse_name(split_symbol(""), words).items.empty());
}

TEST_CASE("a parsed name has its decorations and its piece as words", "[names]") {
  Words words;
  NameTree tree = parse_name(split_symbol("_RNvCs1aB_4farm4feed.cold.2"), words);
  CHECK(words[tree.piece] == ".cold");
  CHECK(tree.decorations ==
        std::vector<Decoration>{{Decoration::Crate, words.find("farm[1aB]"), words.find("farm")}});
}

TEST_CASE("brackets become groups of arguments", "[names]") {
  CHECK(outline("void farm::lay<int>(Hen, long)") == "void farm::lay <{int} ({Hen}{long}");
  CHECK(outline("f(pair<a, b> const&)") == "f ({pair <{a}{b} const &}");
  CHECK(outline("f()") == "f (");
  CHECK(outline("Hen::operator<(Hen)") == "Hen::operator< ({Hen}");
  CHECK(outline("Hen::operator()(int)") == "Hen::operator() ({int}");
  CHECK(outline("feed::{closure#3}") == outline("feed::{{closure}}"));
}

TEST_CASE("brackets that do not pair up are passed over", "[names]") {
  CHECK(outline("f(a>b)") == "f ({a b}");
  CHECK(outline("f<a") == "f <{a}");
  CHECK(outline(")f") == "f");
  Words words;
  CHECK(parse_cpp(std::string(100'000, '<'), words).items.size() < 1000);
}

TEST_CASE("a path has the scopes and the name, and no types", "[names]") {
  CHECK(path("std::size_t farm::Coop<int>::count<Hen>(long) const") ==
        Texts{"farm", "Coop", "count"});
  CHECK(path("(anonymous namespace)::feed()") == Texts{"(anonymous namespace)", "feed"});
  CHECK(path("Hen::operator unsigned long() const") == Texts{"Hen", "operator"});
  CHECK(path("feed()::$_0::operator()() const") == Texts{"feed", "$_0", "operator()"});
  CHECK(path("<farm::Hen<u8> as Bird>::lay") == Texts{"farm", "Hen", "Bird", "lay"});
  CHECK(path("farm::<impl Bird for Hen>::lay") == Texts{"farm", "Bird", "Hen", "lay"});
}

TEST_CASE("a constraint is no part of a path", "[names]") {
  std::string constraint =
      GENERATE("Bird<int>", "std::is_bird<int>::value && sizeof (int) < 9", "traits<int>::ok()",
               "std::detail::ok<int>()", "requires (int) { fp + fp; }");
  CAPTURE(constraint);
  CHECK(path("void farm::lay<int>(int) requires " + constraint) == Texts{"farm", "lay"});
  CHECK(path("Hen<int>::lay() const & requires " + constraint) == Texts{"Hen", "lay"});
  CHECK(path("Hen<int>::operator int() requires " + constraint) == Texts{"Hen", "operator"});
  CHECK(path("int farm::requires(int)") == Texts{"farm", "requires"});
  CHECK(path("int requires<int>(int)") == Texts{"requires"});
}

TEST_CASE("a path goes on after the constraint of an enclosing function", "[names]") {
  std::string outer = "void lay<int>(int) requires Bird<int>";
  Texts lambda = {"lay", "'lambda'", "operator()"};
  CHECK(path(outer + "::Egg::roll()") == Texts{"lay", "Egg", "roll"});
  CHECK(path(outer + "::$_0::operator()() const") == Texts{"lay", "$_0", "operator()"});
  CHECK(path(outer + "::'lambda'(int)::operator()<int>(int) const requires Bird<T>") == lambda);
  CHECK(path(outer + "::'lambda'<typename $T> requires Bird<T> (T)::operator()<int>(int)") ==
        lambda);
}

TEST_CASE("a path is found inside a return type that surrounds it", "[names]") {
  std::string name = GENERATE(
      "void (*farm::lay<int>(int))(long)", "int (&farm::lay<int>(int)) [3]",
      "void (Hen::*farm::lay<int>() const)(int) const",
      "Hen* (* (*farm::lay<int>(int))(int))(long) noexcept",
      "void (* const*farm::lay<int>(int))(long) noexcept requires Bird<int>",
      "decltype(*begin(fp)) (*farm::lay<int>(int))(long)", "decltype(*fp) farm::lay<int>(int*)",
      "farm::lay(Hen* (*)(int), int Hen::*)", "farm::lay(int* Hen::*) [enable_if:true]");
  CAPTURE(name);
  CHECK(path(name) == Texts{"farm", "lay"});
  CHECK(path(name + "::$_0::operator()() const").back() == "operator()");
  CHECK(path("void (*lay<int>())(long)::Egg::roll()") == Texts{"lay", "Egg", "roll"});
  CHECK(path("void (*operator*<int>(Hen, int))(long)") == Texts{"operator*"});
}

TEST_CASE("a base name is the end of the path", "[names]") {
  CHECK(base_name_of("void farm::lay<int>(char)") == "lay");
  CHECK(base_name_of("farm::Hen::~Hen()") == "~Hen");
  CHECK(base_name_of("").empty());
}

TEST_CASE("a piece or a clone leads to its parent", "[names]") {
  CHECK(parent_symbol_of("feed") == "feed");
  CHECK(parent_symbol_of("feed.cold.1") == "feed");
  CHECK(parent_symbol_of("feed.__uniq.42.specialized.1") == "feed.__uniq.42");
  CHECK(parent_symbol_of(".omp_outlined") == ".omp_outlined");
}

TEST_CASE("symbols of one file or crate have one unit hash", "[names]") {
  CHECK(unit_hash_of("feed.__uniq.42.cold.1") == ".__uniq.42");
  CHECK(unit_hash_of(kRustLegacy) == "farm");
  CHECK(unit_hash_of("_ZN4farm4feedEi").empty());
  CHECK(unit_hash_of("feed.llvm.7").empty());
}

TEST_CASE("identifiers are found without demangling", "[names]") {
  CHECK(identifiers("_ZN4farm4feedEi") == Texts{"farm", "feed"});
  CHECK(identifiers("feed.cold") == Texts{"feed"});
  // The length of "feed" comes straight after the digits of "v10".
  CHECK(identifiers("_ZN3v104feedEi") == Texts{"v10", "feed", "feed"});
  CHECK(identifiers("_Z9short").empty());

  CHECK(identifier_at("_ZN4farm4feedEi", 8) == "feed");
  CHECK(identifier_at("_Z9short", 2) == "short");
  CHECK(identifier_at("_Z9short", 0).empty());
  CHECK(identifier_at("_Z9short", 99).empty());
}

} // namespace sprof::test
