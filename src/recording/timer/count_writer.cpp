#include "recording/timer/count_writer.h"

#include "flow/dominators.h"
#include "recording/timer/weights.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>

#include <cmath>
#include <utility>

namespace sprof::recording {
namespace {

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

} // namespace

CountWriter::CountWriter(const TimedCode &code, const FlowNetwork &network)
    : code_(code), network_(network) {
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

void CountWriter::add_blocks() {
  llvm::DenseSet<flow::Variable> known_to_run;
  // A count of 0 would say that a block never runs, and would hide its calls from the call graph.
  auto whole_count = [&](flow::Variable runs) {
    return std::max<uint64_t>(scaled(network_.count(runs)), known_to_run.contains(runs) ? 1 : 0);
  };
  for (const auto &[entry, function] : code_) {
    std::vector<bool> has_run = blocks_known_to_run(function);
    for (uint32_t index = 0; index < has_run.size(); index++) {
      flow::Variable runs = network_.block(entry, index);
      if (has_run[index])
        known_to_run.insert(runs);
      if (uint64_t count = whole_count(runs))
        add_ranges(function.code.instructions_of(function.code.blocks[index]), count);
    }
  }
  for (const FlowNetwork::Call &call : network_.direct_calls())
    add_call(call.from, call.to, whole_count(call.count));
}

void CountWriter::add_indirect_calls(const std::map<IndirectCall, double> &stack_samples,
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
    add_call(call.from, call.to, scaled(count));
    other_calls_[call.to] -= count;
  }
}

ExecutionCounts CountWriter::finish() && {
  for (auto [entry, count] : other_calls_)
    add_call(std::nullopt, entry, scaled(std::max(count, 0.0)));
  return std::move(counts_);
}

uint64_t CountWriter::scaled(double count) const {
  return static_cast<uint64_t>(std::round(count * scale_));
}

// A range ends at a call, as it does in branch records, so that the two can be added up.
void CountWriter::add_ranges(std::span<const binary::Instruction> block, uint64_t count) {
  uint64_t first = block.front().address;
  for (const binary::Instruction &instruction : block)
    if (instruction.is_call() || &instruction == &block.back())
      counts_.ranges.push_back(
          {std::exchange(first, instruction.end()), instruction.address, count});
}

void CountWriter::add_call(std::optional<uint64_t> from, uint64_t to, uint64_t count) {
  if (count != 0)
    counts_.branches.push_back({from, to, count});
}

} // namespace sprof::recording
