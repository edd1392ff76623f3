#include "names/pass_suffixes.h"

#include <algorithm>
#include <array>

namespace sprof {
namespace {

struct PassSuffix {
  std::string_view word;
  /// A dot and a number follow the word.
  bool is_numbered;
  bool is_piece;
};

/// It is never cut: LLVM counts the line offsets of that piece from the top of the file.
constexpr std::string_view kColdSuffix = ".cold";

constexpr auto kPassSuffixes = std::to_array<PassSuffix>({
    {".llvm", true, false},        // ThinLTO made a static function global.
    {".lto_priv", true, false},    // GCC did.
    {".specialized", true, false}, // Cloned for constant arguments.
    {".constprop", true, false},
    {".memprof", true, false},  // Cloned for its callers' allocations.
    {".argelim", false, false}, // Given other parameters.
    {".argprom", false, false},
    {".isra", true, false},
    {".cfi", false, false}, // A jump table has taken its name.
    {".localalias", false, false},
    {".part", true, true},    // What partial inlining left.
    {".resume", false, true}, // Of a coroutine.
    {".destroy", false, true},
    {".cleanup", false, true},
});

/// `symbol` without a final dot and digits.
std::string_view without_number(std::string_view symbol) {
  size_t dot = symbol.find_last_not_of("0123456789");
  bool has_number = dot != std::string_view::npos && dot + 1 < symbol.size() && symbol[dot] == '.';
  return has_number ? symbol.substr(0, dot) : symbol;
}

} // namespace

OriginalSymbol original_symbol_of(std::string_view symbol) {
  OriginalSymbol original{symbol};
  if (symbol.find('.') == std::string_view::npos)
    return original;
  for (;;) {
    std::string_view stem = without_number(original.name);
    bool is_numbered = stem.size() != original.name.size();
    const auto *suffix = std::ranges::find_if(kPassSuffixes, [&](const PassSuffix &each) {
      return each.is_numbered == is_numbered && stem.size() > each.word.size() &&
             stem.ends_with(each.word);
    });
    if (suffix == kPassSuffixes.end())
      return original;
    original.name = stem.substr(0, stem.size() - suffix->word.size());
    original.is_piece |= suffix->is_piece;
  }
}

bool is_piece(std::string_view symbol) {
  OriginalSymbol original = original_symbol_of(symbol);
  return original.is_piece || original.name.find(kColdSuffix) != std::string_view::npos;
}

} // namespace sprof
