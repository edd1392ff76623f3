// A ProgramFunction as bytes, apart from its own name and those of its callees. The plugin stores
// these in objects, so they must stay readable. All are ULEB128:
//
//   policy, checksum, optimised
//   count x { line, discriminator, block }         places
//   count x { line, discriminator }                calls
//   count x { from, to }                           edges
//   count x { block }                              dead ends
//
// and, unless the function's CodeKind is Unknown:
//
//   code kind, 1 + prologue or 0
//   operations of each place
#pragma once

#include "sprof/program.h"

#include <optional>
#include <string>
#include <string_view>

namespace sprof::ir {

std::string encode_function(const ProgramFunction &function);
/// Empty if the bytes are damaged. Every call of the result is indirect.
std::optional<ProgramFunction> decode_function(std::string_view bytes);

} // namespace sprof::ir
