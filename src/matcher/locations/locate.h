// Finds the new place of each location of one old function. This is the entry to this folder.
//
// With a description of the old code, whether it was edited is a fact, and by_content.h follows the
// edit. Without one, unchanged.h spares most functions any further work, and in_order.h and
// wrapped_offsets.h place the rest.
#pragma once

#include "matcher/locations/comparison.h"
#include "matcher/locations/placement.h"

namespace sprof::matcher {

Placement locate(const BodyComparison &comparison);

/// A move to itself for each location of `body` but the wrapped ones.
std::vector<Move> moves_in_place(const OldBody &body, bool probes);

/// The placement in which the locations stay that the new body has, and the others are dropped.
Placement keep_common_locations(const BodyComparison &comparison);

} // namespace sprof::matcher
