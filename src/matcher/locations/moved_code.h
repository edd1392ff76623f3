// Finds by their content the blocks that moved into a new helper, or out of one that is gone.
//
//     old f:  A  B  C  D        new f:  A  helper()  D        new helper:  B  C
//
// B and C have no equal in the new `f`, and so are looked for in each new function that it calls.
// With the sides swapped, the blocks of an old callee are looked for among the new ones of `f`.
#pragma once

#include "matcher/locations/blocks.h"
#include "matcher/locations/extraction.h"

namespace sprof::matcher {

/// Code that moved from a helper that is gone into the function that called it.
struct Absorption {
  OldId helper;
  /// Sorted. They lead from the helper's locations to the function's.
  std::vector<Move> moves;
};

/// `comparison` must have comparable blocks, and `placement` be its result. That gives up the
/// locations that helpers get.
std::vector<Extraction> extract_by_content(const BodyComparison &comparison, Placement &placement);

/// The same conditions hold. `helpers` are callees of the old function, and `placement` gives up
/// the places that their locations get.
std::vector<Absorption> absorb_by_content(const BodyComparison &comparison,
                                          std::span<const OldId> helpers, Placement &placement);

} // namespace sprof::matcher
