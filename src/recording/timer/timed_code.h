// The functions that a timer's samples fell in, with the samples of each instruction.
#pragma once

#include "binary/binary.h"
#include "recording/address_counts.h"

#include <algorithm>
#include <map>
#include <span>
#include <vector>

namespace sprof::recording {

struct TimedFunction {
  binary::Code code;
  /// For each of code.instructions.
  std::vector<uint64_t> samples;

  bool is_sampled(const binary::BasicBlock &block) const {
    return std::ranges::max(std::span(samples).subspan(block.first, block.end - block.first)) != 0;
  }
};

/// By the address of their entries.
using TimedCode = std::map<uint64_t, TimedFunction>;

struct UnplacedSamples {
  uint64_t outside_functions = 0;
  /// Not at an instruction's start, which only a recording of other code gives.
  uint64_t within_instructions = 0;
};

/// Also has the functions that sampled blocks call: a short one may be hot, yet never sampled.
Result<TimedCode> decode_sampled(binary::Binary &binary, std::span<const SampleCount> samples,
                                 UnplacedSamples &unplaced);

} // namespace sprof::recording
