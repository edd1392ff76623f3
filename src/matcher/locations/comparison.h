// An old body and a new body that are being compared, and what is known of their callees.
//
// Calls are the best anchors for lining up two bodies, but `bake` in the old one may be `roast` in
// the new. So callees are compared through the pairs that have been made so far.
#pragma once

#include "matcher/graph/pairing.h"
#include "matcher/locations/blocks.h"
#include "names/name_tree.h"
#include "profile/locations.h"

namespace sprof::matcher {

/// The base name of each function whose name has been parsed, and kNoWord for the others. It lets
/// `v1::parse` line up with `v2::parse` before the two are paired.
struct BaseNames {
  IdVector<OldId, Word> of_old;
  IdVector<NewId, Word> of_new;

  Word &operator[](OldId id) { return of_old[id]; }
  Word &operator[](NewId id) { return of_new[id]; }
};

struct BodyComparison {
  const Pairing &pairing;
  const BaseNames &base_names;
  const OldBody &old_body;
  const NewBody &new_body;
  /// The control-flow graph of `new_body`, or null.
  const ProgramFunction *blocks = nullptr;
  /// `new_body` may lack locations and calls that exist.
  bool incomplete = false;
  /// There is other evidence of an edit, so less is needed to move lines.
  bool likely_edited = false;
  /// MatchLimits::max_alignment_cells.
  size_t max_cells = 0;
  /// Of the two bodies' code, where it is known.
  const Description *old_description = nullptr;
  const Description *new_description = nullptr;
  /// Not null if those are not.
  const BlockPairCache *block_pairs = nullptr;

  /// Compares the two functions of `pair`. A rename counts as evidence of an edit.
  static BodyComparison of(const Pair &pair, const Pairing &pairing, const BaseNames &base_names,
                           const BlockPairCache &block_pairs, const MatchLimits &limits);

  bool probes() const { return pairing.graphs().probes; }
  /// Whether the descriptions show that the old body was recorded from the new code.
  bool is_same_code() const { return are_same_code(old_description, new_description); }
  bool has_comparable_blocks() const {
    return have_comparable_blocks(old_description, new_description);
  }
  /// Requires has_comparable_blocks().
  const BlockPairs &paired_blocks() const {
    return block_pairs->pair_blocks(*old_description, *new_description);
  }
  bool is_wrapped(Location location) const { return is_wrapped_offset(location, probes()); }
  /// A function's prologue has offset 0 in a binary, though no instruction may have it in IR.
  /// `new_body` must have a line.
  bool is_unseen_prologue(Location location) const {
    return !probes() && location.line == 0 && new_body.lines[0].location.line != 0;
  }

  /// How often the code at a location of the old body ran.
  double count_at(Location from) const;

  /// The successors of an old callee that an alignment looks at.
  std::span<const NewId> considered_successors(OldId callee) const;
  /// Whether a successor of some callee at `from` in the old body is called at `to` in the new.
  bool calls_agree(Location from, Location to) const;
};

} // namespace sprof::matcher
