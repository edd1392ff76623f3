#include "recording/timer/infer_counts.h"

#include "flow/dominators.h"
#include "recording/timer/flow_network.h"
#include "recording/timer/weights.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <utility>

namespace sprof::recording {
namespace {

/// Calls through a pointer from one instruction to one function, as call stacks show them.
struct IndirectCall {
  uint64_t from = 0;
  uint64_t to = 0;

  friend auto operator<=>(const IndirectCall &, const IndirectCall &) = default;
};

/// The sampled blocks, and those that every path to one of them, or from it to an exit, goes
/// through.
std::vector<bool> blocks_known_to_run(const TimedFunction &function) {
  const std::vector<binary::BasicBlock> &blocks = function.code.blocks;
  auto exit = static_cast<flow::Block>(blocks.size());
  flow::Adjacency successors(exit + 1);
  flow::Adjacency predecessors(exit + 1);
  for (flow::Block block = 0; block < exit; block++) {
    successors[block] = blocks[block].successors;
    if (blocks[block].exits)
      successors[block].push_back(exit);
    for (flow::Block successor : successors[block])
      predecessors[successor].push_back(block);
  }
  std::vector<bool> has_run(exit + 1);
  for (flow::Block block = 0; block < exit; block++)
    has_run[block] = function.is_sampled(blocks[block]);
  for (const flow::Dominators &tree :
       {flow::Dominators(successors, predecessors, function.code.entry_block),
        flow::Dominators(predecessors, successors, exit)})
    for (flow::Block block : llvm::reverse(tree.order()))
      if (has_run[block])
        has_run[tree.immediate(block)] = true;
  has_run.pop_back();
  return has_run;
}

class CountWriter {
public:
  CountWriter(const TimedCode &code, const FlowNetwork &network) : code_(code), network_(network) {
    double samples = 0;
    double instructions = 0;
    for (const auto &[entry, function] : code) {
      other_calls_[entry] = network.count(network.other_calls(entry));
      for (uint32_t index = 0; const binary::BasicBlock &block : function.code.blocks) {
        flow::Variable runs = network.block(entry, index++);
        samples += static_cast<double>(network.time(runs).samples());
        instructions += network.count(runs) * (block.end - block.first);
      }
    }
    scale_ = instructions > 0 ? weights::kInstructionsPerSample * samples / instructions : 0;
  }

  void add_blocks() {
    for (const auto &[entry, function] : code_) {
      std::vector<bool> has_run = blocks_known_to_run(function);
      for (uint32_t index = 0; index < has_run.size(); index++) {
        // A count of 0 would say that the block never runs.
        uint64_t count = std::max<uint64_t>(scaled(network_.count(network_.block(entry, index))),
                                            has_run[index] ? 1 : 0);
        if (count != 0)
          add_ranges(function.code.instructions_of(function.code.blocks[index]), count);
      }
    }
    for (const FlowNetwork::Call &call : network_.direct_calls())
      add_call(call.from, call.to, network_.count(call.count));
  }

  /// Stacks tell how long each callee ran, not how often. So they only share out among the call
  /// sites the calls that each callee is known to lack, and the site's own count bounds the sum.
  void add_indirect_calls(const std::map<IndirectCall, double> &stack_samples,
                          const std::map<uint64_t, flow::Variable> &block_of_site) {
    std::map<uint64_t, double> samples_by_callee;
    for (const auto &[call, samples] : stack_samples)
      samples_by_callee[call.to] += samples;
    auto unexplained_calls = [&](const IndirectCall &call) {
      return network_.count(network_.other_calls(call.to)) * stack_samples.at(call) /
             samples_by_callee[call.to];
    };
    std::map<uint64_t, double> calls_by_site;
    for (const auto &[call, samples] : stack_samples)
      calls_by_site[call.from] += unexplained_calls(call);
    for (const auto &[call, samples] : stack_samples) {
      double site_count = network_.count(block_of_site.at(call.from));
      double count = unexplained_calls(call) * std::min(1.0, site_count / calls_by_site[call.from]);
      add_call(call.from, call.to, count);
      other_calls_[call.to] -= count;
    }
  }

  ExecutionCounts finish() && {
    for (auto [entry, count] : other_calls_)
      add_call(std::nullopt, entry, std::max(count, 0.0));
    return std::move(counts_);
  }

private:
  uint64_t scaled(double count) const { return static_cast<uint64_t>(std::round(count * scale_)); }

  /// A range ends at a call, as it does in branch records, so that the two can be added up.
  void add_ranges(std::span<const binary::Instruction> block, uint64_t count) {
    uint64_t first = block.front().address;
    for (const binary::Instruction &instruction : block)
      if (instruction.is_call() || &instruction == &block.back())
        counts_.ranges.push_back(
            {std::exchange(first, instruction.end()), instruction.address, count});
  }

  void add_call(std::optional<uint64_t> from, uint64_t to, double count) {
    if (uint64_t calls = scaled(count))
      counts_.branches.push_back({from, to, calls});
  }

  const TimedCode &code_;
  const FlowNetwork &network_;
  double scale_ = 0;
  std::map<uint64_t, double> other_calls_;
  ExecutionCounts counts_;
};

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
