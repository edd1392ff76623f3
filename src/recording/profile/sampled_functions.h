// Shares counts by address among the functions that they fell in.
#pragma once

#include "binary/binary.h"
#include "recording/profile/execution_counts.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace sprof::recording {

struct SampledFunction {
  struct Call {
    uint64_t address = 0;
    /// As a profile spells it.
    std::string_view callee;
    uint64_t count = 0;
  };

  const binary::Function *function = nullptr;
  /// Those that start in it.
  std::vector<ExecutionCounts::Range> ranges = {};
  /// Those that it makes to functions that can have a profile.
  std::vector<Call> calls = {};
  /// The calls to it.
  uint64_t entries = 0;
  /// It or a function of its name ran, so a location without a count has the count 0.
  bool ran = false;
};

struct SampledFunctions {
  /// Each that a range or either end of a branch is in, in the order of their debug information.
  std::vector<SampledFunction> functions;
  /// The sum of the ranges that start in no function.
  uint64_t outside_functions = 0;
};

Result<SampledFunctions> find_sampled_functions(binary::Binary &binary,
                                                const ExecutionCounts &counts);

} // namespace sprof::recording
