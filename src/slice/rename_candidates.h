#pragma once

#include "sprof/program.h"
#include "sprof/reader.h"

#include <vector>

namespace sprof {

/// Given the `records` that LLVM loads for `module`, appends all that its rename matching may go on
/// to read, and a few that it will not.
Result<void> add_rename_candidates(const Reader &reader, const Program &module,
                                   std::vector<FunctionIndex> &records);

} // namespace sprof
