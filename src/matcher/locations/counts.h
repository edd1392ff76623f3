// Uses counts, and the new function's control-flow graph, to tell lines apart that look alike.
//
//     old:  1: 10      2: 900   3: 10
//     new:  1: entry   2: if    3: loop   4: return
//
// Offsets alone would leave the 900 at line 2. But that line cannot run more often than the entry,
// so the count belongs in the loop, at line 3.
//
// Counts are compared as levels, log2(count + noise), so that only a ratio matters and small counts
// all look alike.
#pragma once

#include "flow/flow.h"
#include "matcher/locations/align.h"

#include <optional>
#include <vector>

namespace sprof::matcher {

/// Empty if `blocks` is null, has no graph, or has one that is too large to be worth the time.
std::optional<flow::Flow> analyse_flow(const ProgramFunction *blocks);

/// The count that the compiler will give each block after `moves`: that of its hottest location.
flow::KnownCounts placed_counts(const BodyComparison &comparison, const flow::Flow &flow,
                                std::span<const Move> moves);

class CountModel {
public:
  /// Borrows `comparison`. Gives each element of `old_sequence`, which must have one, its level and
  /// importance.
  CountModel(const BodyComparison &comparison, Sequence &old_sequence);

  /// Gives each element of `new_sequence` the levels that follow from the entry count and from the
  /// counts of the calls that `alignment` is sure of.
  void expect_counts(const flow::Flow &flow, const Aligner &aligner, const Alignment &alignment,
                     Sequence &new_sequence) const;

  /// Leaves out the moves whose count is more than the function's other counts could feed.
  void drop_incredible(const flow::Flow &flow, std::vector<Move> &moves) const;

private:
  double count_of(const Element &old_element) const;
  double entry_count() const {
    return comparison_.count_at(comparison_.old_body.lines[0].location);
  }
  float level_of(double count) const;

  const BodyComparison &comparison_;
  double noise_ = 0;
};

} // namespace sprof::matcher
