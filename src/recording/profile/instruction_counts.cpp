#include "recording/profile/instruction_counts.h"

#include "profile/counts.h"

namespace sprof::recording {
namespace {

/// An indirect jump is not one of these, since it may lead to the next instruction.
bool always_branches(const binary::Instruction &instruction) {
  return instruction.is_call() || instruction.kind == binary::InstructionKind::Jump ||
         instruction.kind == binary::InstructionKind::Return;
}

} // namespace

InstructionCounts count_instructions(const binary::Code &code,
                                     std::span<const ExecutionCounts::Range> ranges) {
  size_t size = code.instructions.size();
  std::vector<uint32_t> branches_before(size + 1);
  for (size_t i = 0; i < size; i++)
    branches_before[i + 1] = branches_before[i] + (always_branches(code.instructions[i]) ? 1 : 0);

  InstructionCounts counts;
  // How much more often each instruction ran than the one before, modulo 2^128.
  std::vector<Wide> steps(size + 1);
  for (const ExecutionCounts::Range &range : ranges) {
    std::optional<uint32_t> first = code.instruction_at(range.first);
    std::optional<uint32_t> last = code.instruction_at(range.last);
    bool is_possible =
        first && last && *first <= *last && branches_before[*first] == branches_before[*last];
    add_to(is_possible ? counts.possible : counts.impossible, range.count);
    if (is_possible) {
      steps[*first] += range.count;
      steps[*last + 1] -= range.count;
    }
  }

  counts.runs.reserve(size);
  Wide runs = 0;
  for (size_t i = 0; i < size; i++) {
    runs += steps[i];
    counts.runs.push_back(saturated(runs));
  }
  return counts;
}

} // namespace sprof::recording
