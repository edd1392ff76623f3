// Machine code as the matcher knows functions.
#pragma once

#include "binary/binary.h"
#include "sprof/program.h"

namespace sprof::binary {

/// Adds to `function` the call or tail call at `at`, if there is one.
void add_call(const Binary &binary, const Code &code, const InstructionLocation &at,
              NameTable &names, ProgramFunction &function);

/// The function's own places and calls. Whatever was inlined into it is a call, and a part of the
/// operations of that call's place. Nothing depends on addresses, so the result is the same
/// wherever the linker puts the function. `code` and `map` are those of `function`, and the
/// result's names are added to `names`.
ProgramFunction describe_code(const Binary &binary, const Function &function, const Code &code,
                              const LocationMap &map, NameTable &names);

} // namespace sprof::binary
