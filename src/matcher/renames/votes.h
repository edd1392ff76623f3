// What a paired function says about the new names of its callees.
//
//     old main:  open()  bake()   close()       Aligning the two bodies puts `roast` where `bake`
//     new main:  open()  roast()  close()       was. That is a vote for the rename.
#pragma once

#include "matcher/locations/locate.h"

#include <optional>
#include <vector>

namespace sprof::matcher {

/// What is known of a call that has another callee than it had. The first is the surest.
enum class CallKind : uint8_t {
  Direct,
  /// Each of two profiles has one target for it, so it may be either.
  Unknown,
  /// A profile has several targets for it.
  Indirect,
};

/// A call of `old_callee` that is not to be found at its new location.
struct Vote {
  OldId old_callee;
  /// What is called there instead. Each lost call also has one vote without, which says no more
  /// than that a direct call was lost.
  std::optional<NewId> new_callee;
  /// From 0 to 1.
  float strength = 0;
  /// How often the old call ran.
  uint64_t count = 0;
  CallKind kind = CallKind::Direct;

  friend auto operator<=>(const Vote &, const Vote &) = default;
};

/// The result of the latest alignment of one pair.
struct CallerVotes {
  /// Sorted.
  std::vector<Vote> votes;
  /// Whether the caller's locations had to move.
  bool edited = false;
  uint8_t alignments = 0;
};

/// Sorted.
std::vector<Vote> cast_votes(const BodyComparison &comparison, const Placement &placement);

} // namespace sprof::matcher
