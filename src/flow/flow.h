// What a control-flow graph says about execution counts.
//
//     0: entry          If block 0 ran 10 times, so did block 3, since one never runs without the
//     1: then-branch    other. Block 1 ran at most 10 times. Block 2 heads a loop that is always
//     2: while (...)    entered, so it ran at least 10 times.
//     3: return
#pragma once

#include "flow/dominators.h"

#include <limits>
#include <optional>
#include <vector>

namespace sprof::flow {

/// A function's blocks. Block 0 is the entry, and a block without successors returns unless it is
/// one of `dead_ends`.
struct ControlFlowGraph {
  struct Edge {
    Block from;
    Block to;
  };

  /// At least 1, and above every block of `edges`.
  uint32_t block_count = 1;
  std::vector<Edge> edges = {};
  /// Blocks without successors that do not return, because they throw or abort.
  std::vector<Block> dead_ends = {};
};

struct CountRange {
  double low = 0;
  double high = std::numeric_limits<double>::infinity();

  friend bool operator==(const CountRange &, const CountRange &) = default;
};

/// A count for each block, where one is known.
using KnownCounts = std::vector<std::optional<double>>;

/// Sums of the amounts by which counts break the rule that what enters a block also leaves it.
struct Imbalance {
  /// Whatever the counts are that are not known.
  double contradicted = 0;
  /// Unless blocks without a known count make up for it.
  double unexplained = 0;
};

class Flow {
public:
  /// Takes quadratic time on contrived graphs, so the caller bounds their size.
  explicit Flow(const ControlFlowGraph &graph);

  uint32_t block_count() const { return static_cast<uint32_t>(blocks_.size()); }
  bool has_loops() const { return has_loops_; }
  /// Blocks that always run equally often form a class, and the first of them stands for it.
  Block representative(Block block) const { return blocks_[block].representative; }

  /// The range that each block's count must lie in. `known` is read by class: the highest count of
  /// any member is that of all.
  std::vector<CountRange> ranges(const KnownCounts &known) const;

  /// A block with no known count is taken to get an even share of each predecessor's.
  std::vector<double> estimates(const KnownCounts &known) const;

  Imbalance imbalance(const KnownCounts &known) const;

  /// The highest count that can be believed of each block: `max_excess` times what could flow into
  /// it or, if higher, its hottest dominator's count, with `noise` added to that. The entry and the
  /// `trusted` blocks have no limit. A known count above its limit does not feed other blocks.
  std::vector<double> credible_limits(KnownCounts known, const std::vector<bool> &trusted,
                                      double max_excess, double noise) const;

private:
  struct BlockFacts {
    Block representative = 0;
    Block immediate_dominator = 0;
    /// A dominator in the same loop, which therefore runs at least as often.
    std::optional<Block> upper_bound_block;
    /// Of a loop's header: a block that always leads into the loop, and so runs no more often.
    std::optional<Block> lower_bound_block;
    /// No return can be reached from here, so the block is taken never to run.
    bool never_returns = false;
  };

  void relate_blocks(const Dominators &dominators, const Dominators &post_dominators);

  double estimate_block(Block block, const KnownCounts &known,
                        const std::vector<double> &estimate) const;

  std::vector<BlockFacts> blocks_;
  bool has_loops_ = false;
  /// Both have one more block, which follows every return.
  Adjacency successors_;
  Adjacency predecessors_;
  /// The reachable blocks, each after its dominators.
  std::vector<Block> order_;
};

} // namespace sprof::flow
