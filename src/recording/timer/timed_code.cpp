#include "recording/timer/timed_code.h"

#include <algorithm>

namespace sprof::recording {
namespace {

/// Null if no function with code holds `address`.
Result<TimedFunction *> decode_at(binary::Binary &binary, uint64_t address, TimedCode &timed) {
  SPROF_TRY(const binary::Function *function, binary.function_at(address));
  if (function == nullptr)
    return nullptr;
  if (auto found = timed.find(function->entry()); found != timed.end())
    return &found->second;
  binary::Code code = binary.decode(*function);
  if (code.blocks.empty())
    return nullptr;
  std::vector<uint64_t> samples(code.instructions.size());
  return &(timed[function->entry()] = {std::move(code), std::move(samples)});
}

std::vector<uint64_t> callees_of_sampled_blocks(const TimedCode &timed) {
  std::vector<uint64_t> callees;
  for (const auto &[entry, function] : timed)
    for (const binary::BasicBlock &block : function.code.blocks) {
      if (!function.is_sampled(block))
        continue;
      for (const binary::Instruction &instruction : function.code.instructions_of(block))
        if (instruction.kind == binary::InstructionKind::Call)
          callees.push_back(instruction.target);
    }
  std::ranges::sort(callees);
  return callees;
}

} // namespace

Result<TimedCode> decode_sampled(binary::Binary &binary, std::span<const SampleCount> samples,
                                 UnplacedSamples &unplaced) {
  constexpr uint64_t kNowhere = UINT64_MAX;
  TimedCode timed;
  for (const SampleCount &sample : samples) {
    uint64_t address = binary.address_of(sample.offset).value_or(kNowhere);
    SPROF_TRY(TimedFunction * function, decode_at(binary, address, timed));
    if (function == nullptr)
      unplaced.outside_functions += sample.samples;
    else if (std::optional<uint32_t> instruction = function->code.instruction_at(address))
      function->samples[*instruction] += sample.samples;
    else
      unplaced.within_instructions += sample.samples;
  }
  for (uint64_t callee : callees_of_sampled_blocks(timed))
    SPROF_CHECK(decode_at(binary, callee, timed));
  return timed;
}

} // namespace sprof::recording
