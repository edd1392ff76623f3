#pragma once

#include "binary/function.h"

#include <string_view>

namespace sprof::binary {

/// The compiler that a unit's DW_AT_producer names.
Compiler compiler_of(std::string_view producer);

} // namespace sprof::binary
