// The blocks, edges and direct calls of all sampled functions, as one system of equations: a block
// runs as often as control enters it, and as often as control leaves.
#pragma once

#include "flow/balance.h"
#include "recording/timer/block_time.h"

#include <map>
#include <vector>

namespace sprof::recording {

class FlowNetwork {
public:
  /// A call or a tail call.
  struct Call {
    uint64_t from = 0;
    uint64_t to = 0;
    flow::Variable count = 0;
  };

  /// Fits the counts to the samples.
  explicit FlowNetwork(const TimedCode &code);

  /// In the unit of BlockTime.
  double count(flow::Variable variable) const { return counts_[variable]; }
  /// Of a block of the function at `entry`.
  flow::Variable block(uint64_t entry, uint32_t block) const {
    return functions_.at(entry).first_block + block;
  }
  const BlockTime &time(flow::Variable block) const { return times_[block]; }
  /// The calls to the function at `entry` that are not among direct_calls().
  flow::Variable other_calls(uint64_t entry) const { return functions_.at(entry).other_calls; }
  std::span<const Call> direct_calls() const { return calls_; }

private:
  struct FunctionVariables {
    flow::Variable first_block = 0;
    flow::Variable other_calls = 0;
    /// Returns, tail calls and dead ends.
    std::vector<flow::Variable> exits;
  };
  /// For each block, the variables that add up to it.
  using Inflows = std::vector<std::vector<flow::Variable>>;

  flow::Variable add_variable(double estimate, double weight);
  void lift_gaps(uint64_t entry, const binary::Code &code);
  void add_outflows(uint64_t entry, const binary::Code &code, uint32_t index, Inflows &inflows);
  void add_inflows(const TimedCode &code, Inflows &inflows);
  void fit();

  std::map<uint64_t, FunctionVariables> functions_;
  std::vector<Call> calls_;
  /// The blocks are the first variables.
  std::vector<BlockTime> times_;
  /// For each block, the highest estimate in its function.
  std::vector<double> ceilings_;
  std::vector<double> counts_;
  std::vector<double> weights_;
  flow::Equations equations_;
};

} // namespace sprof::recording
