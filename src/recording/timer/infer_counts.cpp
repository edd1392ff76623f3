#include "recording/timer/infer_counts.h"

#include "recording/timer/count_writer.h"

#include <utility>

namespace sprof::recording {
namespace {

/// The function of `code` that holds a place, or code.end().
Result<TimedCode::const_iterator> find_function(binary::Binary &binary, const TimedCode &code,
                                                FileOffset offset) {
  std::optional<uint64_t> address = binary.address_of(offset);
  if (!address)
    return code.end();
  SPROF_TRY(const binary::Function *function, binary.function_at(*address));
  return function != nullptr ? code.find(function->entry()) : code.end();
}

} // namespace

Result<InferredCounts> infer_counts(binary::Binary &binary, const AddressCounts &counts) {
  UnplacedSamples unplaced;
  SPROF_TRY(TimedCode code, decode_sampled(binary, counts.samples, unplaced));
  FlowNetwork network(code);

  std::map<IndirectCall, double> stack_samples;
  std::map<uint64_t, flow::Variable> block_of_site;
  for (const PairCount &frames : counts.calls) {
    FileOffset last_byte_of_call = frames.from - 1;
    SPROF_TRY(auto caller, find_function(binary, code, last_byte_of_call));
    SPROF_TRY(auto callee, find_function(binary, code, frames.to));
    if (caller == code.end() || callee == code.end())
      continue;
    // Without frame pointers a stack is mostly noise, which rarely passes this test.
    const binary::Code &body = caller->second.code;
    uint64_t return_address = *binary.address_of(last_byte_of_call) + 1;
    uint32_t next = body.first_from(return_address);
    if (next == 0 || body.instructions[next - 1].end() != return_address ||
        body.instructions[next - 1].kind != binary::InstructionKind::IndirectCall)
      continue;
    uint64_t site = body.instructions[next - 1].address;
    stack_samples[{site, callee->first}] += static_cast<double>(frames.count);
    block_of_site[site] = network.block(caller->first, body.block_of(next - 1));
  }

  CountWriter writer(code, network);
  writer.add_blocks();
  writer.add_indirect_calls(stack_samples, block_of_site);
  return InferredCounts{std::move(writer).finish(), unplaced};
}

} // namespace sprof::recording
