// Guards for LLVM's demanglers, which bound neither their stack nor their output. demangle(), in
// sprof/names.h, applies them itself.
#pragma once

#include <cstddef>
#include <string_view>

namespace sprof {

/// LLVM's parsers recurse once or more for each byte of a symbol, so longer ones are not parsed.
inline constexpr size_t kMaxParsedSymbolBytes = 8192;

/// Whether `name` is mangled as MSVC and clang-cl do it.
inline bool is_microsoft_symbol(std::string_view name) { return name.starts_with('?'); }

/// Whether `name` is an Itanium symbol whose tree, with back-references expanded, is small enough
/// to walk or print.
bool is_tame_itanium_symbol(std::string_view name);

} // namespace sprof
