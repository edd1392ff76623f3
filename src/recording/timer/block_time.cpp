#include "recording/timer/block_time.h"

#include "recording/timer/weights.h"

namespace sprof::recording {
namespace {

using namespace weights;

double cost_of(const binary::Instruction &instruction) {
  double without_load = instruction.stores ? kStoreCost : 1;
  return (instruction.loads ? kLoadCost : without_load) + kCostPerCycle * (instruction.latency - 1);
}

} // namespace

// An interrupt waits for the running instruction, and reports the next. So the samples at an
// instruction are the time of the one before it, and those at a block's first are the time of the
// branch or call that led there.
BlockTime::BlockTime(const TimedFunction &function, const binary::BasicBlock &block) {
  const binary::Code &code = function.code;
  double cost = &block == &code.blocks[code.entry_block] ? kCallCost : kBranchCost;
  for (uint32_t i = block.first; i < block.end; i++) {
    cost_ += cost;
    samples_ += function.samples[i];
    if (function.samples[i] != 0)
      sampled_.push_back({static_cast<double>(function.samples[i]), cost});
    cost = cost_of(code.instructions[i]);
  }
}

double BlockTime::count_without_stalls(double expected_count) const {
  double samples = 0;
  for (const SampledInstruction &instruction : sampled_)
    samples += std::min(instruction.samples,
                        kStallFactor * instruction.cost * expected_count + kStallAllowance);
  return samples / cost_;
}

} // namespace sprof::recording
