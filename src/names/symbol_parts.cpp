// Takes a symbol apart: "v2_ZN4farm3HenC2Ev.llvm.7" is the constructor farm::Hen::Hen(), with the
// decorations "C2", "v2" and ".llvm.7". The demangler drops some decorations and prints others, so
// each is looked for where it can be seen, in the symbol or in the demangled text.
#include "names/symbol_parts.h"

#include "names/demangle.h"
#include "names/identifiers.h"
#include "names/spellings.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <utility>

namespace sprof {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr size_t kNowhere = std::string_view::npos;

constexpr std::string_view kItaniumPrefix = "_Z";
constexpr std::string_view kRustV0Prefix = "_R";

// A legacy Rust symbol is an Itanium nested name whose last identifier is a hash:
//
//   _ZN 4farm 4feed 17h0123456789abcdef E
constexpr std::string_view kNestedName = "_ZN";
constexpr std::string_view kRustHashOpening = "17h";
constexpr size_t kRustHashDigits = 16;
constexpr size_t kRustHashBytes = kRustHashOpening.size() + kRustHashDigits + 1;

size_t skip_digits(std::string_view text, size_t from) {
  return std::min(text.find_first_not_of(kDigits, from), text.size());
}

/// The position just after the hash of a legacy Rust symbol, or kNowhere for any other symbol.
size_t rust_hash_end(std::string_view symbol) {
  if (!symbol.starts_with(kNestedName) || symbol.size() < kRustHashBytes)
    return kNowhere;
  // With no dot there is no suffix, so the hash can only be at the very end.
  size_t at = symbol.find('.') == kNowhere
                  ? symbol.find(kRustHashOpening, symbol.size() - kRustHashBytes)
                  : symbol.rfind(kRustHashOpening);
  if (at == kNowhere || at + kRustHashBytes > symbol.size())
    return kNowhere;
  std::string_view digits = symbol.substr(at + kRustHashOpening.size(), kRustHashDigits);
  bool is_hash =
      symbol[at + kRustHashBytes - 1] == 'E' && std::ranges::all_of(digits, llvm::isHexDigit);
  return is_hash ? at + kRustHashBytes : kNowhere;
}

/// "h" and the digits, from a legacy Rust symbol that has no suffix.
std::string_view rust_hash_of(std::string_view symbol) {
  return identifier_at(symbol, symbol.size() - kRustHashBytes);
}

/// Where the suffixes start: at the first dot that is neither the first byte nor inside a legacy
/// Rust symbol, which writes `::` as "..".
size_t suffix_start(std::string_view symbol) {
  if (symbol.find('.') == kNowhere)
    return symbol.size();
  size_t hash_end = rust_hash_end(symbol);
  return std::min(symbol.find('.', hash_end == kNowhere ? 1 : hash_end), symbol.size());
}

/// Whether `text` starts with a digit, or with the dot before one.
bool starts_with_number(std::string_view text) {
  return llvm::isDigit(text[0]) || (text[0] == '.' && text.size() > 1 && llvm::isDigit(text[1]));
}

void read_suffixes(std::string_view suffixes, SymbolParts &parts) {
  while (!suffixes.empty()) {
    size_t length = 1;
    bool unique = suffixes.starts_with(kUniqueSuffix);
    if (unique || suffixes.starts_with(kPromotionSuffix)) {
      length = skip_digits(suffixes, (unique ? kUniqueSuffix : kPromotionSuffix).size());
      parts.decorations.push_back({unique ? Decoration::UniqueSuffix : Decoration::Promotion,
                                   std::string(suffixes.substr(0, length))});
    } else if (!starts_with_number(suffixes)) {
      parts.piece += suffixes[0];
    }
    suffixes.remove_prefix(length);
  }
}

void replace_all(std::string &text, std::string_view from, std::string_view to) {
  std::string result;
  size_t done = 0;
  for (size_t at = 0; (at = text.find(from, done)) != kNowhere; done = at + from.size())
    result.append(text, done, at - done).append(to);
  if (done != 0)
    text = result.append(text, done);
}

/// The path without the hash, and with Rust's escapes undone. LLVM would leave both in.
std::string demangle_rust_legacy(std::string_view symbol) {
  std::string text;
  size_t end = symbol.size() - kRustHashBytes;
  for (size_t at = kNestedName.size(); at < end;) {
    std::string_view identifier = identifier_at(symbol, at);
    if (identifier.empty())
      break;
    at = skip_digits(symbol, at) + identifier.size();
    // rustc puts an underscore before an identifier that would start with an escape.
    if (identifier.starts_with("_$"))
      identifier.remove_prefix(1);
    text.append(text.empty() ? "" : "::").append(identifier);
  }
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 14> kEscapes = {
      {{"..", "::"},
       {"$LT$", "<"},
       {"$GT$", ">"},
       {"$LP$", "("},
       {"$RP$", ")"},
       {"$C$", ","},
       {"$RF$", "&"},
       {"$BP$", "*"},
       {"$u20$", " "},
       {"$u5b$", "["},
       {"$u5d$", "]"},
       {"$u7b$$u7b$", "{"},
       {"$u7d$$u7d$", "}"},
       {"$u3b$", ";"}}};
  for (auto [from, to] : kEscapes)
    replace_all(text, from, to);
  return text;
}

void read_crates(std::string_view symbol, SymbolParts &parts) {
  for (auto [name, hash] : crates_of(symbol)) {
    std::string crate(name);
    parts.decorations.push_back({Decoration::Crate, crate + "[" + std::string(hash) + "]", crate});
  }
}

// A class has up to three variants of each constructor and of its destructor, which the demangler
// spells alike, and GCC's debug information has a fourth. The symbol has "C" or "D" and the
// variant's number, and then the end of the name
// ("E"), template arguments ("I") or an ABI tag ("B").
size_t find_structor(std::string_view symbol) {
  auto is_one_of = [](char byte, std::string_view bytes) { return bytes.find(byte) != kNowhere; };
  for (size_t at = kItaniumPrefix.size(); at + 2 < symbol.size(); at++)
    if ((symbol[at] == 'C' || symbol[at] == 'D') && is_one_of(symbol[at + 1], "0124") &&
        is_one_of(symbol[at + 2], "EIB"))
      return at;
  return kNowhere;
}

void read_structor(std::string_view symbol, SymbolParts &parts) {
  if (size_t at = find_structor(symbol); at != kNowhere)
    parts.decorations.push_back({Decoration::Structor, std::string(symbol.substr(at, 2))});
}

void cut_abi_tags(SymbolParts &parts) {
  std::string &text = parts.demangled;
  for (size_t at = 0; (at = text.find("[abi:", at)) != kNowhere;) {
    std::string tag = text.substr(at, text.find(']', at) - at + 1);
    if (tag.empty() || tag.back() != ']')
      return;
    replace_all(text, tag, "");
    parts.decorations.push_back({Decoration::AbiTag, std::move(tag)});
  }
}

std::string_view without_suffixes(std::string_view symbol) {
  return symbol.substr(0, suffix_start(symbol));
}

/// Fills in `parts` from a symbol with no prefix or suffix. False if it cannot be demangled.
bool read_mangled(std::string_view symbol, SymbolParts &parts) {
  if (rust_hash_end(symbol) == symbol.size()) {
    parts.mangling = Mangling::RustLegacy;
    parts.demangled = demangle_rust_legacy(symbol);
    parts.decorations.push_back({Decoration::RustHash, std::string(rust_hash_of(symbol))});
    return true;
  }
  parts.demangled = demangle(symbol);
  if (parts.demangled == symbol)
    return false;
  if (symbol.starts_with(kRustV0Prefix)) {
    parts.mangling = Mangling::RustV0;
    read_crates(symbol, parts);
  } else if (is_microsoft_symbol(symbol)) {
    parts.mangling = Mangling::Microsoft;
    replace_all(parts.demangled, "`anonymous namespace'", "(anonymous namespace)");
  } else {
    parts.mangling = Mangling::Itanium;
    read_structor(symbol, parts);
    cut_abi_tags(parts);
  }
  return true;
}

} // namespace

SymbolParts split_symbol(std::string_view symbol) {
  SymbolParts parts;
  // A linker can put a prefix on every symbol. Only before a mangled name can it be recognised.
  size_t start = symbol.starts_with(kRustV0Prefix) || is_microsoft_symbol(symbol)
                     ? 0
                     : symbol.find(kItaniumPrefix);
  if (start == kNowhere || !read_mangled(without_suffixes(symbol.substr(start)), parts)) {
    start = 0;
    parts.demangled = without_suffixes(symbol);
  }
  if (start != 0)
    parts.decorations.push_back({Decoration::Prefix, std::string(symbol.substr(0, start))});
  symbol.remove_prefix(start);
  read_suffixes(symbol.substr(suffix_start(symbol)), parts);
  return parts;
}

std::string_view parent_symbol_of(std::string_view symbol) {
  size_t end = suffix_start(symbol);
  if (symbol.substr(end).starts_with(kUniqueSuffix))
    end = skip_digits(symbol, end + kUniqueSuffix.size());
  return symbol.substr(0, end);
}

std::optional<std::string> change_variant(std::string_view symbol, Variant from, Variant to) {
  size_t at = symbol.starts_with(kNestedName) ? find_structor(symbol) : kNowhere;
  if (at == kNowhere || symbol[at + 1] != static_cast<char>(from))
    return std::nullopt;
  std::string variant(symbol);
  variant[at + 1] = static_cast<char>(to);
  // The two letters may only be the end of an identifier, such as RC4.
  if (demangle(variant) != demangle(symbol))
    return std::nullopt;
  return variant;
}

std::optional<std::string> complete_variant_of(std::string_view symbol) {
  return change_variant(symbol, Variant::Base, Variant::Complete);
}

std::string_view unit_hash_of(std::string_view symbol) {
  if (size_t at = symbol.find(kUniqueSuffix); at != kNowhere)
    return symbol.substr(at, skip_digits(symbol, at + kUniqueSuffix.size()) - at);
  return rust_hash_end(symbol) == kNowhere ? "" : identifier_at(symbol, kNestedName.size());
}

// In Rust's v0 scheme a crate is "Cs", a hash in base 62, "_", and the crate's name.
std::vector<Crate> crates_of(std::string_view symbol) {
  constexpr std::string_view kOpening = "Cs";
  constexpr size_t kMaxHashDigits = 11; // 64 bits in base 62.
  std::vector<Crate> crates;
  if (!symbol.starts_with(kRustV0Prefix))
    return crates;
  for (size_t at = 0; (at = symbol.find(kOpening, at)) != kNowhere;) {
    at += kOpening.size();
    size_t hash_end = symbol.find('_', at);
    if (hash_end == kNowhere || hash_end - at > kMaxHashDigits)
      continue;
    if (std::string_view name = identifier_at(symbol, hash_end + 1); !name.empty())
      crates.push_back({name, symbol.substr(at, hash_end - at)});
  }
  return crates;
}

} // namespace sprof
