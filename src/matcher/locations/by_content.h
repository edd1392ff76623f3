// Places the locations of an edited function whose old code is described.
//
// blocks.h pairs the blocks and sites.h their locations. What is left over was rewritten, or is a
// call whose callee has another name. It is aligned in order, between the lines that are settled.
#pragma once

#include "matcher/locations/comparison.h"

#include <vector>

namespace sprof::matcher {

/// Sorted. `comparison` must have comparable blocks.
std::vector<Move> move_by_content(const BodyComparison &comparison);

} // namespace sprof::matcher
