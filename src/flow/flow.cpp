#include "flow/flow.h"

#include <algorithm>

namespace sprof::flow {
namespace {

constexpr Block kEntry = 0;

// Each pass carries the estimates once more around the back edges of loops.
constexpr int kEstimatePasses = 3;

} // namespace

Flow::Flow(const ControlFlowGraph &graph)
    : blocks_(graph.block_count), successors_(graph.block_count + 1),
      predecessors_(graph.block_count + 1) {
  // One more block follows every return, so that post-dominators have a single root.
  const Block exit = graph.block_count;
  auto connect = [&](Block from, Block to) {
    successors_[from].push_back(to);
    predecessors_[to].push_back(from);
  };
  for (auto [from, to] : graph.edges)
    connect(from, to);
  std::vector<bool> is_dead_end(graph.block_count);
  for (Block block : graph.dead_ends)
    if (block < graph.block_count)
      is_dead_end[block] = true;
  for (Block block = 0; block < graph.block_count; block++) {
    std::ranges::sort(successors_[block]);
    if (successors_[block].empty() && !is_dead_end[block])
      connect(block, exit);
  }

  Dominators dominators(successors_, predecessors_, kEntry);
  Dominators post_dominators(predecessors_, successors_, exit);
  bool function_returns = post_dominators.is_reachable(kEntry);
  for (Block block = 0; block < graph.block_count; block++) {
    blocks_[block].representative = block;
    blocks_[block].never_returns = function_returns && !post_dominators.is_reachable(block);
  }
  order_ = dominators.order();
  std::erase(order_, exit);
  relate_blocks(dominators, post_dominators);
}

void Flow::relate_blocks(const Dominators &dominators, const Dominators &post_dominators) {
  std::vector<std::optional<Block>> loop = find_loops(predecessors_, dominators);
  auto is_header = [&](Block block) { return loop[block] == block; };
  has_loops_ = std::ranges::any_of(order_, is_header);
  for (Block block : order_) {
    if (block == kEntry)
      continue;
    BlockFacts &facts = blocks_[block];
    Block above = facts.immediate_dominator = dominators.immediate(block);
    if (is_header(block)) {
      if (post_dominators.dominates(block, above) && !is_header(above))
        facts.lower_bound_block = above;
      continue;
    }
    while (above != kEntry && loop[above] != loop[block])
      above = dominators.immediate(above);
    if (loop[above] != loop[block])
      continue;
    facts.upper_bound_block = above;
    if (post_dominators.dominates(block, above))
      facts.representative = representative(above);
  }
}

std::vector<CountRange> Flow::ranges(const KnownCounts &known) const {
  KnownCounts of_class(block_count());
  for (Block block = 0; block < block_count(); block++)
    of_class[representative(block)] = std::max(of_class[representative(block)], known[block]);

  // Upper bounds pass down from dominators.
  std::vector<CountRange> ranges(block_count());
  for (Block block : order_) {
    if (std::optional<double> count = of_class[block])
      ranges[block] = {*count, *count};
    else if (std::optional<Block> above = blocks_[block].upper_bound_block)
      ranges[block].high = ranges[representative(*above)].high;
  }

  // Lower bounds pass up to dominators, and then down into the loops that are always entered.
  auto raise_low = [&](Block block, Block to_that_of) {
    if (!of_class[block])
      ranges[block].low = std::max(ranges[block].low, ranges[to_that_of].low);
  };
  for (size_t i = order_.size(); i-- > 0;)
    if (Block block = order_[i]; representative(block) == block && blocks_[block].upper_bound_block)
      raise_low(representative(*blocks_[block].upper_bound_block), block);
  for (Block block : order_)
    if (std::optional<Block> before_loop = blocks_[block].lower_bound_block)
      raise_low(block, representative(*before_loop));

  for (Block block = 0; block < block_count(); block++)
    ranges[block] = ranges[representative(block)];
  for (Block block = 0; block < block_count(); block++)
    if (blocks_[block].never_returns && !of_class[representative(block)])
      ranges[block] = {0, 0};
  return ranges;
}

double Flow::estimate_block(Block block, const KnownCounts &known,
                            const std::vector<double> &estimate) const {
  double sum = 0;
  for (Block from : predecessors_[block])
    sum += estimate[from] / double(successors_[from].size());
  return known[block].value_or(sum);
}

std::vector<double> Flow::estimates(const KnownCounts &known) const {
  std::vector<double> estimate(block_count());
  for (int pass = 0; pass < kEstimatePasses; pass++)
    for (Block block : order_)
      estimate[block] = estimate_block(block, known, estimate);
  return estimate;
}

Imbalance Flow::imbalance(const KnownCounts &known) const {
  Imbalance sum;
  // `onward` leads from a block to its neighbours on one side, and `back` from those to it.
  auto check_side = [&](Block block, double count, const Adjacency &onward, const Adjacency &back) {
    double most = 0;
    double least = 0;
    bool all_are_known = true;
    for (Block next : onward[block]) {
      if (next == block_count())
        return;
      all_are_known &= known[next].has_value();
      most += known[next].value_or(0);
      least += back[next].size() == 1 ? known[next].value_or(0) : 0;
    }
    if (!onward[block].empty())
      (all_are_known ? sum.contradicted : sum.unexplained) += std::max(0.0, count - most);
    sum.contradicted += std::max(0.0, least - count);
  };
  for (Block block : order_) {
    if (std::optional<double> count = known[block]) {
      check_side(block, *count, successors_, predecessors_);
      check_side(block, *count, predecessors_, successors_);
    }
  }
  return sum;
}

std::vector<double> Flow::credible_limits(KnownCounts known, const std::vector<bool> &trusted,
                                          double max_excess, double noise) const {
  std::vector<double> estimate = estimates(known);
  std::vector<double> limits(block_count(), std::numeric_limits<double>::infinity());
  std::vector<double> peak(block_count()); // The highest count among a block and its dominators.
  for (Block block : order_) {
    double peak_above = peak[blocks_[block].immediate_dominator];
    if (block != kEntry && !trusted[block]) {
      double inflow = 0;
      for (Block from : predecessors_[block])
        inflow += estimate[from];
      limits[block] = max_excess * (std::max(inflow, peak_above) + noise);
      if (known[block] > limits[block])
        known[block].reset();
      estimate[block] = estimate_block(block, known, estimate);
    }
    peak[block] = std::max(peak_above, estimate[block]);
  }
  return limits;
}

} // namespace sprof::flow
