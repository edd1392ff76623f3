// Spells DWARF's names, lines and discriminators as the compiler will look them up in a profile.
#pragma once

#include "binary/debug_info.h"
#include "profile/gcov_symbols.h"

#include <string_view>

namespace sprof::binary {

/// `name` is a function's, from the debug information that `compiler` wrote. If it has a `file`,
/// the result is its long name in `symbols`.
std::string_view name_in_profile(std::string_view name, std::string_view file, Compiler compiler,
                                 GcovSymbolTable &symbols);

/// `function` has a `debug_entry`, and `code` is its code.
Result<LocationMap> locate_lines(DebugInfo &debug_info, const Function &function, const Code &code,
                                 bool flow_sensitive, GcovSymbolTable &symbols);

} // namespace sprof::binary
