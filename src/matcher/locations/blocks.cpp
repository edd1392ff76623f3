#include "matcher/locations/blocks.h"

#include "matcher/locations/equal_keys.h"
#include "matcher/weights.h"
#include "support/containers/groups.h"
#include "support/stable_hash.h"

#include <array>

namespace sprof::matcher {
namespace {

constexpr size_t kRadii = weights::kSignatureRadius + 1;
constexpr uint32_t kEntry = 0;

enum class Direction : uint8_t { Successors, Predecessors };
constexpr std::array kDirections = {Direction::Successors, Direction::Predecessors};

/// One description, with the predecessors and signatures of its blocks.
class BlockGraph {
public:
  explicit BlockGraph(const Description &code)
      : code_(code), predecessors_(code.size(),
                                   [&](auto &&place) {
                                     for (uint32_t block = 0; block < code.size(); block++)
                                       for (uint32_t successor : code.successors_of(block))
                                         place(successor, block);
                                   }),
        signatures_(code.size()) {
    for (uint32_t block = 0; block < code.size(); block++)
      signatures_[block][0] = contents_of(block);
    for (size_t radius = 1; radius < kRadii; radius++)
      for (uint32_t block = 0; block < code.size(); block++)
        signatures_[block][radius] = widen(block, radius - 1);
  }

  const Description &code() const { return code_; }
  uint64_t signature(uint32_t block, size_t radius) const { return signatures_[block][radius]; }
  std::span<const uint32_t> neighbours(uint32_t block, Direction direction) const {
    return direction == Direction::Successors ? code_.successors_of(block) : predecessors_[block];
  }
  /// 0 if the block calls nothing.
  uint64_t calls_of(uint32_t block) const {
    uint64_t calls = 0;
    for (const Description::Site &site : code_.sites_of(block))
      if (site.callee != kNoCall)
        calls += stable_combine(0, site.callee);
    return calls;
  }

private:
  uint64_t contents_of(uint32_t block) const {
    uint64_t hash = stable_combine(calls_of(block), code_.blocks[block].operations);
    return stable_combine(hash,
                          std::min(code_.successors_of(block).size(), weights::kDispatcherEdges));
  }

  // A dispatcher has so many neighbours that one of them is always edited. Passing that on would
  // spoil the signatures of all the others.
  uint64_t widen(uint32_t block, size_t radius) const {
    uint64_t hash = signature(block, radius);
    for (Direction direction : kDirections) {
      std::span<const uint32_t> near = neighbours(block, direction);
      uint64_t sum = 0;
      if (near.size() < weights::kDispatcherEdges)
        for (uint32_t neighbour : near)
          sum += signature(neighbour, radius);
      hash = stable_combine(hash, sum);
    }
    return hash;
  }

  const Description &code_;
  Groups<uint32_t> predecessors_;
  std::vector<std::array<uint64_t, kRadii>> signatures_;
};

class BlockSearch {
public:
  BlockSearch(const Description &old_code, const BlockSet &old_taken, const Description &new_code,
              const BlockSet &new_taken)
      : old_(old_code), new_(new_code), old_is_free_(free_blocks(old_code, old_taken)),
        new_is_free_(free_blocks(new_code, new_taken)),
        pairs_{std::vector(old_code.size(), kNoBlock), std::vector(new_code.size(), kNoBlock),
               BlockSet(old_code.size()), BlockSet(new_code.size())} {}

  BlockPairs within_function() && {
    if (old_.signature(kEntry, 0) == new_.signature(kEntry, 0))
      join(kEntry, kEntry);
    pair_unedited();
    if (old_is_free_[kEntry] && new_is_free_[kEntry])
      join(kEntry, kEntry);
    pair_edited();
    // In code that was mostly rewritten, an edge says little about what it leads to.
    auto unedited = static_cast<size_t>(std::ranges::count(pairs_.old_unedited, true));
    if (weights::kMinUneditedShare.is_reached(unedited, old_.code().size()))
      pair_by_place();
    return std::move(pairs_);
  }

  BlockPairs between_functions() && {
    pair_unedited();
    pair_edited();
    pair_by_place();
    return std::move(pairs_);
  }

private:
  using Blocks = std::span<const uint32_t>;

  static BlockSet free_blocks(const Description &code, BlockSet taken) {
    taken.resize(code.size());
    taken.flip();
    return taken;
  }

  static std::vector<uint32_t> members_of(const BlockSet &set) {
    std::vector<uint32_t> blocks;
    for (uint32_t block = 0; block < set.size(); block++)
      if (set[block])
        blocks.push_back(block);
    return blocks;
  }

  // The surest pairs come first. Copies of one macro are paired in order only when nothing tells
  // them apart any more.
  void pair_unedited() {
    std::vector<uint32_t> old_blocks = members_of(old_is_free_);
    std::vector<uint32_t> new_blocks = members_of(new_is_free_);
    for (Ties ties : {Ties::Skip, Ties::InOrderIfEven}) {
      auto among_neighbours = [&](Blocks from, Blocks to) { pair_equal(from, to, ties); };
      spread_again(among_neighbours);
      for (size_t radius = kRadii - 1; radius > 0; radius--) {
        pair_by_signature(old_blocks, new_blocks, radius, ties);
        spread(among_neighbours);
      }
      if (ties != Ties::Skip)
        continue;
      bool are_few =
          std::min(old_blocks.size(), new_blocks.size()) <= weights::kMaxBlocksForBareHash;
      pair_by(old_blocks, new_blocks, ties, [&](const BlockGraph &graph, uint32_t block) {
        return are_few || graph.calls_of(block) != 0 ? graph.signature(block, 0) : 0;
      });
      spread(among_neighbours);
    }
  }

  void pair_edited() {
    spread_again([&](Blocks from, Blocks to) { pair_similar(from, to); });
  }

  void pair_by_place() {
    spread_again([&](Blocks from, Blocks to) {
      pair_similar(from, to);
      pair_by(from, to, Ties::InOrderIfEven, [](const BlockGraph &graph, uint32_t block) {
        bool is_join = graph.neighbours(block, Direction::Predecessors).size() > 1;
        return stable_combine(graph.neighbours(block, Direction::Successors).size(), is_join);
      });
    });
  }

  void pair_equal(Blocks from, Blocks to, Ties ties) {
    for (size_t radius = kRadii; radius-- > 0;)
      pair_by_signature(from, to, radius, ties);
  }

  /// Besides equal blocks, those that make the same calls, or do the same apart from their calls.
  void pair_similar(Blocks from, Blocks to) {
    pair_equal(from, to, Ties::InOrderIfEven);
    pair_by(from, to, Ties::Skip,
            [](const BlockGraph &graph, uint32_t block) { return graph.calls_of(block); });
    pair_by(from, to, Ties::Skip, [](const BlockGraph &graph, uint32_t block) {
      return stable_combine(0, graph.code().blocks[block].operations);
    });
  }

  void pair_by_signature(Blocks from, Blocks to, size_t radius, Ties ties) {
    pair_by(from, to, ties, [&](const BlockGraph &graph, uint32_t block) {
      return graph.signature(block, radius);
    });
  }

  /// Pairs the blocks that are still free and have equal keys. A key of 0 pairs nothing.
  template <class Key> void pair_by(Blocks from, Blocks to, Ties ties, Key key) {
    keys_.clear();
    for (uint32_t block : from)
      if (old_is_free_[block])
        keys_.add_old(key(old_, block), block);
    for (uint32_t block : to)
      if (new_is_free_[block])
        keys_.add_new(key(new_, block), block);
    keys_.pair(ties, [&](uint32_t old_block, uint32_t new_block) { join(old_block, new_block); });
  }

  void join(uint32_t old_block, uint32_t new_block) {
    pairs_.of_old[old_block] = new_block;
    pairs_.of_new[new_block] = old_block;
    old_is_free_[old_block] = new_is_free_[new_block] = false;
    pairs_.old_unedited[old_block] = pairs_.new_unedited[new_block] =
        old_.signature(old_block, 0) == new_.signature(new_block, 0);
    paired_.push_back(old_block);
  }

  /// Calls `pair_among` with the neighbours of each pair that has not spread yet, which includes
  /// those that it makes.
  template <class PairAmong> void spread(PairAmong pair_among) {
    for (; spread_count_ < paired_.size(); spread_count_++) {
      uint32_t block = paired_[spread_count_];
      for (Direction direction : kDirections) {
        Blocks from = old_.neighbours(block, direction);
        if (std::ranges::any_of(from, [&](uint32_t next) -> bool { return old_is_free_[next]; }))
          pair_among(from, new_.neighbours(pairs_.of_old[block], direction));
      }
    }
  }

  template <class PairAmong> void spread_again(PairAmong pair_among) {
    spread_count_ = 0;
    spread(pair_among);
  }

  BlockGraph old_;
  BlockGraph new_;
  BlockSet old_is_free_;
  BlockSet new_is_free_;
  BlockPairs pairs_;
  /// The old blocks in the order in which they were paired, and how many of those have spread.
  std::vector<uint32_t> paired_;
  size_t spread_count_ = 0;
  EqualKeys keys_;
};

BlockPairs pair_versions(const Description &old_code, const Description &new_code) {
  return BlockSearch(old_code, {}, new_code, {}).within_function();
}

} // namespace

const BlockPairs *BlockPairCache::find(Key key) const {
  std::scoped_lock lock(mutex_);
  auto found = known_.find(key);
  return found == known_.end() ? nullptr : &found->second;
}

const BlockPairs &BlockPairCache::keep(Key key, BlockPairs &&pairs) const {
  std::scoped_lock lock(mutex_);
  return known_.try_emplace(key, std::move(pairs)).first->second;
}

const BlockPairs &BlockPairCache::pair_blocks(const Description &old_code,
                                              const Description &new_code) const {
  Key key(&old_code, &new_code);
  const BlockPairs *known = find(key);
  return known ? *known : keep(key, pair_versions(old_code, new_code));
}

float BlockPairCache::unedited_share(const Description &old_code,
                                     const Description &new_code) const {
  if (have_same_operations(old_code, new_code))
    return 1;
  uint32_t fewer = std::min(old_code.size(), new_code.size());
  auto more = float(std::max(old_code.size(), new_code.size()));
  if (fewer < weights::kMinBlocksOfEditedContent || float(fewer) < weights::kMinContentShare * more)
    return 0;
  auto share_in = [&](const BlockPairs &pairs) {
    // Some edit there was, even if the short hashes miss it.
    return std::min(float(std::ranges::count(pairs.old_unedited, true)), more - 1) / more;
  };
  Key key(&old_code, &new_code);
  if (const BlockPairs *known = find(key))
    return share_in(*known);
  BlockPairs pairs = pair_versions(old_code, new_code);
  float share = share_in(pairs);
  // Most candidates are unrelated, and would fill the memory.
  if (share >= weights::kMinContentShare)
    keep(key, std::move(pairs));
  return share;
}

BlockPairs pair_moved_blocks(const Description &old_code, const BlockSet &old_taken,
                             const Description &new_code, const BlockSet &new_taken) {
  return BlockSearch(old_code, old_taken, new_code, new_taken).between_functions();
}

} // namespace sprof::matcher
