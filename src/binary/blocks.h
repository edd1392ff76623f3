#pragma once

#include "binary/code.h"
#include "binary/jump_tables.h"

#include <cstdint>

namespace sprof::binary {

/// Fills in the blocks of `code` from its instructions. `entry` is the function's address.
void find_blocks(Code &code, uint64_t entry, const JumpTargets &jump_targets);

} // namespace sprof::binary
