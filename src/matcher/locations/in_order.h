// Places the locations of a function by aligning its old and new lines or probes in order:
//
//   1. align.h lines up the two bodies, and again with the counts that counts.h then expects.
//   2. partners.h adds the code that changed places.
//   3. moves.h goes from lines to locations, and counts.h drops those that cannot be right.
//   4. If there are few calls to go by, by_flow.h offers other alignments of the probes.
#pragma once

#include "matcher/locations/comparison.h"
#include "matcher/locations/placement.h"

#include <span>

namespace sprof::matcher {

// For both, the bodies must have_ordered_lines().

/// The result may be that the function was not edited, or that no alignment can be trusted.
Placement align_in_order(const BodyComparison &comparison);

/// For a function that was edited. It keeps to the `settled` moves as far as their order allows.
std::vector<Move> align_around(const BodyComparison &comparison, std::span<const Move> settled);

} // namespace sprof::matcher
