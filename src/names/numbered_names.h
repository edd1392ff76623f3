// A compiler names what the programmer left unnamed by counting: `main::$_0`, `'lambda0'(int)`,
// `{closure#1}`, `main.omp_outlined.2`, `__cxx_global_var_init.3`. Inserting one renumbers those
// after it, and every template that is instantiated with them. The names that differ only in such
// numbers are a family.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sprof {

/// False for most symbols that have no family. It does not demangle, and so is fast.
bool may_be_numbered(std::string_view symbol);

/// A hash of the symbol without those numbers and without its decorations. Empty if it has no part
/// that a compiler numbers.
std::optional<uint64_t> family_of(std::string_view symbol);

} // namespace sprof
