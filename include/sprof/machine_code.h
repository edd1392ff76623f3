// Describes a program by its machine code, which any compiler gives. This is in the optional
// library sprof::gen, which needs the LLVM release that it was built with.
#pragma once

#include "sprof/program.h"
#include "sprof/result.h"

#include <string>
#include <string_view>

namespace sprof {

/// `bytes` are a linked ELF program, a shared library or an object file, with line tables or
/// probes. Separate debug information is looked for beside the file that `name` names. Every
/// function counts as optimised, and the program as whole if it has `main`.
Result<Program> describe_machine_code(std::string_view bytes, const std::string &name);

} // namespace sprof
