#include "recording/timer/block_time.h"

#include "recording/timer/weights.h"

namespace sprof::recording {
namespace {

using namespace weights;
using binary::InstructionKind;

double cost_of_kind(InstructionKind kind) {
  switch (kind) {
  case InstructionKind::Nop:
    return kNopCost;
  case InstructionKind::Call:
  case InstructionKind::IndirectCall:
    return kCallCost;
  default:
    return 1;
  }
}

double cost_of(const binary::Instruction &instruction) {
  return cost_of_kind(instruction.kind) + (instruction.loads ? kLoadCost : 0) +
         (instruction.stores ? kStoreCost : 0) + kCostPerCycle * (instruction.latency - 1);
}

} // namespace

// An interrupt waits for the running instruction, and reports the next. So the samples at an
// instruction are the time of the one before it, and those at a block's first are the time of the
// branch that led there.
BlockTime::BlockTime(const TimedFunction &function, const binary::BasicBlock &block) {
  for (uint32_t i = block.first; i < block.end; i++) {
    double cost = i == block.first ? kBlockCost : cost_of(function.code.instructions[i - 1]);
    double share = i == block.first ? kFirstShare : 1;
    if (i == block.first && &block == &function.code.blocks[function.code.entry_block])
      cost *= kReturnCost;
    if (function.code.instructions[i].kind == InstructionKind::ConditionalJump && i != block.first)
      cost *= kBranchCost;
    cost_ += cost * share;
    samples_ += function.samples[i];
    if (function.samples[i] != 0)
      sampled_.push_back({static_cast<double>(function.samples[i]) * share, cost * share});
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
