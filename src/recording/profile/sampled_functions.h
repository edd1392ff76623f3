// Shares counts by address among the functions that they fell in.
#pragma once

#include "binary/binary.h"
#include "recording/profile/execution_counts.h"

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

namespace sprof::recording {

struct FunctionSamples {
  struct Call {
    uint64_t address = 0;
    /// As a profile spells it.
    std::string_view callee;
    uint64_t count = 0;
  };

  /// Those that start in the function.
  std::vector<ExecutionCounts::Range> ranges = {};
  /// Those that it makes to functions that can have a profile.
  std::vector<Call> calls = {};
  /// The calls to it.
  uint64_t entries = 0;
  /// A function of its name ran. It is not set by find_sampled_functions().
  bool shares_record = false;
};

/// The order in which Binary::locate() is fastest.
struct ByDebugEntry {
  bool operator()(const binary::Function *a, const binary::Function *b) const {
    return std::pair(a->debug_entry, a->entry()) < std::pair(b->debug_entry, b->entry());
  }
};

struct SampledFunctions {
  /// Each that a range or either end of a branch is in.
  std::map<const binary::Function *, FunctionSamples, ByDebugEntry> functions;
  /// The sum of the ranges that start in no function.
  uint64_t outside_functions = 0;
};

Result<SampledFunctions> find_sampled_functions(binary::Binary &binary,
                                                const ExecutionCounts &counts);

} // namespace sprof::recording
