// Turns pairs of blocks into moves of locations.
//
//     old block 4:  7  8 read()  9          7 -> 12,  8 -> 14,  9 -> 13
//     new block 6:  12  13  14 read()
//
// A call follows its callee. All else in a block runs equally often, so it goes in order. A line
// that has code in several blocks has the count of the hottest, and so goes to a line that lies in
// the partners of just those blocks, if there is one.
#pragma once

#include "matcher/graph/call_graph.h"
#include "matcher/locations/blocks.h"
#include "sprof/matcher.h"

namespace sprof::matcher {

class SiteMoves {
public:
  /// Borrows `old_body`, which was recorded from `old_code`.
  SiteMoves(const OldBody &old_body, const Description &old_code, const Description &new_code,
            const BlockPairs &pairs);

  /// Sorted. Only of the locations that the old body has.
  const std::vector<Move> &moves() const { return moves_; }
  /// Whether the old code had anything at `from` that the compiler looks up, and the new at `to`.
  bool had_code_at(Location from) const { return find(old_sites_, from) != nullptr; }
  bool has_code_at(Location to) const { return find(new_sites_, to) != nullptr; }
  /// Whether the old code had something at `from`, and it has no move.
  bool is_left_over(Location from) const;
  /// Whether both ends of `move` have code and no move.
  bool joins_left_overs(Move move) const;
  /// Of such a move: whether its blocks are partners, or neither has one.
  bool respects_blocks(Move move) const;

private:
  /// A location with all the blocks that it has code in.
  struct Site {
    Location location;
    CalleeHash callee = kNoCall;
    /// Of its paired blocks, by their numbers in the new code: the first, and a hash of all.
    uint32_t first_block = kNoBlock;
    uint64_t blocks = 0;
    bool is_moved = false;
  };
  using Sites = std::vector<Site>;

  template <class InNewCode> static Sites sites_of(const Description &code, InNewCode in_new_code);
  static const Site *find(const Sites &sites, Location location);
  template <class Key> void pair_by(Key key);

  const OldBody &old_body_;
  /// Both sorted by location.
  Sites old_sites_;
  Sites new_sites_;
  std::vector<Move> moves_;
};

} // namespace sprof::matcher
