// Aligns the probes of a function that has too few calls to anchor them, and judges the results.
//
// An edit such as wrapping a macro in `do { } while (0)` adds probes but no blocks, and so shifts
// the later probes at every use of the macro. Two alignments with flow_fit.h are therefore offered:
// of the probes as they are numbered, and as they would be if each block had only one.
#pragma once

#include "flow/flow.h"
#include "matcher/locations/align.h"

#include <array>

namespace sprof::matcher {

/// `comparison` must have blocks, and the old elements their counts.
std::array<Alignment, 2> align_by_flow(const BodyComparison &comparison,
                                       const Sequence &old_sequence, const Sequence &new_sequence);

/// How badly placed counts fit a function's edges, in shares of all its counts.
struct FlowMisfit {
  double dropped = 0;
  /// As in flow::Imbalance.
  double contradicted = 0;
  double unexplained = 0;

  double sum() const { return dropped + contradicted + unexplained; }
};

FlowMisfit misfit_of(const BodyComparison &comparison, const flow::Flow &flow,
                     std::span<const Move> moves);

} // namespace sprof::matcher
