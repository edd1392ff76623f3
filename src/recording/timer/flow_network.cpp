#include "recording/timer/flow_network.h"

#include "recording/timer/weights.h"

#include <array>
#include <cmath>
#include <utility>

namespace sprof::recording {

using namespace weights;
using flow::Variable;

FlowNetwork::FlowNetwork(const TimedCode &code) {
  for (const auto &[entry, function] : code) {
    functions_[entry].first_block = static_cast<Variable>(times_.size());
    for (const binary::BasicBlock &block : function.code.blocks) {
      const BlockTime &time = times_.emplace_back(function, block);
      // A longer block averages over more instructions, so its estimate is worth more.
      add_variable((static_cast<double>(time.samples()) + kStartingSamples) / time.cost(),
                   time.cost());
    }
    ceilings_.resize(counts_.size(),
                     std::ranges::max(std::span(counts_).last(function.code.blocks.size())));
  }
  for (const auto &[entry, function] : code)
    lift_gaps(entry, function.code);
  Inflows inflows(times_.size());
  for (const auto &[entry, function] : code)
    for (uint32_t index = 0; index < function.code.blocks.size(); index++)
      add_outflows(entry, function.code, index, inflows);
  add_inflows(code, inflows);
  fit();
}

// Balancing takes a geometric mean, so one block that starts near 0 would hold a whole hot path
// down. Here it starts from the flow that its neighbours need of it: that of a block with only
// one way out, or only one way in.
void FlowNetwork::lift_gaps(uint64_t entry, const binary::Code &code) {
  std::span counts = std::span(counts_).subspan(block(entry, 0), code.blocks.size());
  std::vector<uint32_t> ways_in(counts.size());
  ways_in[code.entry_block] = 1;
  for (const binary::BasicBlock &source : code.blocks)
    for (uint32_t successor : source.successors)
      ways_in[successor]++;
  auto lift = [&](uint32_t low, uint32_t high) {
    if (times_[block(entry, low)].samples() < kFewSamples)
      counts[low] = std::max(counts[low], kLiftedShare * counts[high]);
  };
  for (uint32_t index = 0; index < counts.size(); index++)
    if (code.blocks[index].successors.size() == 1 && !code.blocks[index].exits)
      lift(code.blocks[index].successors.front(), index);
  for (auto index = static_cast<uint32_t>(counts.size()); index-- != 0;)
    for (uint32_t successor : code.blocks[index].successors)
      if (ways_in[successor] == 1)
        lift(index, successor);
}

Variable FlowNetwork::add_variable(double estimate, double weight) {
  counts_.push_back(estimate);
  weights_.push_back(weight);
  return static_cast<Variable>(counts_.size() - 1);
}

void FlowNetwork::add_outflows(uint64_t entry, const binary::Code &code, uint32_t index,
                               Inflows &inflows) {
  const binary::BasicBlock &source = code.blocks[index];
  Variable first_block = block(entry, 0);
  Variable runs = first_block + index;

  // At first, a block's count is shared out in proportion to those of its successors.
  double all_targets = source.exits ? counts_[runs] : 0;
  for (uint32_t successor : source.successors)
    all_targets += counts_[first_block + successor];
  std::vector<Variable> outflows;
  auto add_edge = [&](Variable target) {
    bool is_only_edge = source.successors.size() + (source.exits ? 1 : 0) == 1;
    if (is_only_edge)
      return runs;
    return outflows.emplace_back(
        add_variable(counts_[runs] * counts_[target] / all_targets, kEdgeWeight));
  };
  for (uint32_t successor : source.successors)
    inflows[first_block + successor].push_back(add_edge(first_block + successor));

  for (const binary::Instruction &instruction : code.instructions_of(source))
    if (instruction.kind == binary::InstructionKind::Call)
      calls_.push_back({instruction.address, instruction.target, runs});
  if (source.exits) {
    Variable exits = add_edge(runs);
    functions_[entry].exits.push_back(exits);
    const binary::Instruction &last = code.instructions_of(source).back();
    if (last.target != 0 && !last.is_call())
      calls_.push_back({last.address, last.target, exits});
  }
  if (!source.exits && source.successors.empty() && !source.is_padding)
    functions_[entry].exits.push_back(runs);
  equations_.add(std::array{runs}, outflows);
}

void FlowNetwork::add_inflows(const TimedCode &code, Inflows &inflows) {
  std::map<uint64_t, std::vector<Variable>> calls_by_target;
  for (const Call &call : calls_)
    calls_by_target[call.to].push_back(call.count);

  for (const auto &[entry, function] : code) {
    Variable first = block(entry, function.code.entry_block);
    double direct = 0;
    for (Variable call : calls_by_target[entry]) {
      direct += counts_[call];
      inflows[first].push_back(call);
    }
    // Nothing says whether a function is also called through a pointer, or from code that was not
    // sampled. That is assumed as far as its direct calls fall far short of its own estimate.
    double own = counts_[first];
    double explained = kDirectCallTrust * direct / own;
    Variable others = add_variable(own / (1 + explained * explained), kOtherCallersWeight);
    inflows[first].push_back(functions_[entry].other_calls = others);

    // What enters a function leaves it. The blocks' equations imply this, but would be slow to
    // carry it past a hot loop.
    std::vector<Variable> entries = calls_by_target[entry];
    entries.push_back(others);
    for (uint32_t index = 0; index < function.code.blocks.size(); index++)
      if (inflows[block(entry, index)].empty() && !function.code.blocks[index].is_padding)
        entries.push_back(block(entry, index));
    equations_.add(entries, functions_[entry].exits);
  }
  for (Variable runs = 0; runs < inflows.size(); runs++)
    equations_.add(std::array{runs}, inflows[runs]);
}

// Each round starts from a blend of what a block's samples say and what the last round found. So a
// block without samples fades towards 0 unless the flow needs it, and then it does not drag its
// neighbours down.
void FlowNetwork::fit() {
  std::vector<double> estimates(counts_.data(), counts_.data() + times_.size());
  for (unsigned round = 0; round < kRounds; round++) {
    for (Variable runs = 0; runs < times_.size(); runs++) {
      double observed = std::pow(times_[runs].count_without_stalls(counts_[runs]), kShrinkage);
      double estimate = std::lerp(observed, counts_[runs], kFitShare);
      // Keeping the factor that balancing has found lets it go on from where it stopped. Where the
      // equations do not settle, as in a loop with no way out, a count could so grow from itself.
      double factor = counts_[runs] / std::exchange(estimates[runs], estimate);
      counts_[runs] = std::min(estimate * factor, std::max(counts_[runs], ceilings_[runs]));
    }
    equations_.balance(counts_, weights_, kSweepsPerRound);
  }
}

} // namespace sprof::recording
