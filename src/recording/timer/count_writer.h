// The fitted counts of a FlowNetwork as whole numbers, in the form that branch records give.
#pragma once

#include "recording/profile/execution_counts.h"
#include "recording/timer/flow_network.h"

#include <map>
#include <optional>
#include <span>

namespace sprof::recording {

/// Calls through a pointer from one instruction to one function, as call stacks show them.
struct IndirectCall {
  uint64_t from = 0;
  uint64_t to = 0;

  friend auto operator<=>(const IndirectCall &, const IndirectCall &) = default;
};

class CountWriter {
public:
  /// Both must outlive it.
  CountWriter(const TimedCode &code, const FlowNetwork &network);

  /// Adds the blocks and their direct calls. One that is known to have run counts at least 1.
  void add_blocks();

  /// Stacks tell how long each callee ran, not how often. So they only share out among the call
  /// sites the calls that each callee is known to lack, and the site's own count bounds the sum.
  void add_indirect_calls(const std::map<IndirectCall, double> &stack_samples,
                          const std::map<uint64_t, flow::Variable> &block_of_site);

  ExecutionCounts finish() &&;

private:
  uint64_t scaled(double count) const;
  void add_ranges(std::span<const binary::Instruction> block, uint64_t count);
  void add_call(std::optional<uint64_t> from, uint64_t to, uint64_t count);

  const TimedCode &code_;
  const FlowNetwork &network_;
  double scale_ = 0;
  std::map<uint64_t, double> other_calls_;
  ExecutionCounts counts_;
};

} // namespace sprof::recording
