#include "names/toolchain_symbols.h"

#include "names/demangle.h"
#include "names/name_tree.h"

#include <algorithm>
#include <array>
#include <span>

namespace sprof {
namespace {

// Names with two underscores are reserved for the compiler's runtime.
constexpr auto kRuntimePrefixes =
    std::to_array<std::string_view>({"__", "_Unwind_", "OUTLINED_FUNCTION_"});

// What LLVM's and GCC's intrinsics and recognised loops become. The mathematical ones also come
// with `f` or `l` at the end.
constexpr auto kLibraryCalls = std::to_array<std::string_view>(
    {"abort", "acos",      "asin",   "atan",   "atan2",   "bcmp",      "ceil",    "cos",
     "cosh",  "exp",       "exp10",  "exp2",   "floor",   "fma",       "fmax",    "fmin",
     "fmod",  "frexp",     "ldexp",  "llrint", "llround", "log",       "log10",   "log2",
     "lrint", "lround",    "memchr", "memcmp", "memcpy",  "memmove",   "mempcpy", "memset",
     "modf",  "nearbyint", "pow",    "rint",   "round",   "roundeven", "sin",     "sincos",
     "sinh",  "sqrt",      "strlen", "tan",    "tanh",    "trunc",     "wcslen"});

// `std::`, its abbreviated classes, and libstdc++'s own namespace, as mangled.
constexpr auto kStandardScopes =
    std::to_array<std::string_view>({"St", "Sa", "Sb", "Sd", "Si", "So", "Ss", "9__gnu_cxx"});

bool is_library_call(std::string_view name) {
  return std::ranges::find(kLibraryCalls, name) != kLibraryCalls.end();
}

bool starts_with_any(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return text.starts_with(prefix); });
}

} // namespace

bool is_compiler_made_callee(std::string_view symbol) {
  bool is_piece = parent_symbol_of(symbol) != symbol;
  bool has_type_letter = symbol.ends_with('f') || symbol.ends_with('l');
  return is_piece || starts_with_any(symbol, kRuntimePrefixes) || is_library_call(symbol) ||
         (has_type_letter && is_library_call(symbol.substr(0, symbol.size() - 1)));
}

bool is_standard_library_symbol(std::string_view symbol) {
  if (is_microsoft_symbol(symbol))
    return demangle(symbol).starts_with("std::");
  if (!symbol.starts_with("_Z"))
    return false;
  // The first scope follows the letters for a local or nested name and for its qualifiers.
  size_t scope = symbol.find_first_not_of("ZNKVRO", 1);
  return scope != std::string_view::npos && starts_with_any(symbol.substr(scope), kStandardScopes);
}

} // namespace sprof
