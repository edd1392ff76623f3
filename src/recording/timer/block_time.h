// What a block's own samples say about how often it ran. Costs are in plain instructions, and a
// count is in samples for each unit of cost.
#pragma once

#include "recording/timer/timed_code.h"

namespace sprof::recording {

class BlockTime {
public:
  BlockTime(const TimedFunction &function, const binary::BasicBlock &block);

  /// The time that one run is expected to take.
  double cost() const { return cost_; }
  uint64_t samples() const { return samples_; }
  /// The count that the samples suggest, without the part of each instruction's that is far more
  /// than `expected_count` explains. That part is a stall, as for a cache miss.
  double count_without_stalls(double expected_count) const;

private:
  struct SampledInstruction {
    double samples;
    double cost;
  };

  std::vector<SampledInstruction> sampled_;
  double cost_ = 0;
  uint64_t samples_ = 0;
};

} // namespace sprof::recording
