// Where a function's indirect jumps can lead. Nothing in a binary records its jump tables, so they
// are recognised by the code that uses them and by entries that lead to instructions.
#pragma once

#include "binary/disassembler.h"

#include <cstdint>
#include <map>
#include <vector>

namespace sprof::binary {

/// For each indirect jump whose table was found, its targets. All are positions of instructions.
using JumpTargets = std::map<uint32_t, std::vector<uint32_t>>;

/// Uses only the instructions of `code`.
JumpTargets find_jump_targets(const ElfFile &file, const Disassembler &disassembler,
                              const Code &code);

} // namespace sprof::binary
