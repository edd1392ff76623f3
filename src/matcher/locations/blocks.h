// Pairs the blocks of two descriptions by what they do and how they are connected.
//
// A block's hash is short, and macros repeat whole runs of blocks. So each block also gets
// signatures of wider and wider surroundings:
//
//     radius 0   its operations, its calls and its number of successors
//     radius r   its own signature of radius r - 1, and those of its successors and predecessors
//
// A signature that occurs once on each side makes a pair, wherever the code has moved. Each pair
// then spreads along the edges, where less evidence is enough because the choice is small. Edited
// blocks come last, and are paired by their place alone. Every step sorts, and none compares all
// blocks with all, so the time is near-linear.
#pragma once

#include "program/description.h"

#include <cstdint>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace sprof::matcher {

/// A mark for each block of one description.
using BlockSet = std::vector<bool>;

struct BlockPairs {
  /// By block, its partner on the other side or kNoBlock.
  std::vector<uint32_t> of_old;
  std::vector<uint32_t> of_new;
  /// The blocks whose partner does just the same.
  BlockSet old_unedited;
  BlockSet new_unedited;
};

/// Pairs the blocks of two versions of one function. The search and the decisions ask about the
/// same two many times, so the answers are kept. Any thread may ask.
class BlockPairCache {
public:
  /// Both descriptions must outlive it.
  const BlockPairs &pair_blocks(const Description &old_code, const Description &new_code) const;

  /// The share of the blocks of the larger function that the other has unedited. It is 0 if their
  /// sizes already show that it is less than weights::kMinContentShare.
  float unedited_share(const Description &old_code, const Description &new_code) const;

private:
  using Key = std::pair<const Description *, const Description *>;

  const BlockPairs *find(Key key) const;
  const BlockPairs &keep(Key key, BlockPairs &&pairs) const;

  mutable std::mutex mutex_;
  mutable std::map<Key, BlockPairs> known_;
};

/// For code that may have moved from one function to another. It leaves out the `taken` blocks. An
/// empty set takes none.
BlockPairs pair_moved_blocks(const Description &old_code, const BlockSet &old_taken,
                             const Description &new_code, const BlockSet &new_taken);

} // namespace sprof::matcher
