#pragma once

#include "binary/code.h"
#include "recording/profile/execution_counts.h"

#include <cstdint>
#include <span>
#include <vector>

namespace sprof::recording {

struct InstructionCounts {
  /// By position in Code::instructions.
  std::vector<uint64_t> runs;
  /// The sums of the ranges that were added up, and of those that cannot have run.
  uint64_t possible = 0;
  uint64_t impossible = 0;
};

/// Adds up `ranges`, which start in the function of `code`.
InstructionCounts count_instructions(const binary::Code &code,
                                     std::span<const ExecutionCounts::Range> ranges);

} // namespace sprof::recording
