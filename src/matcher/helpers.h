// Follows code that moved into a new helper.
#pragma once

#include "matcher/pairs.h"

#include <vector>

namespace sprof::matcher {

/// Locations that moved from a function to the helper called at `site`.
struct Transfer {
  Location site;
  Symbol helper = kNoSymbol;
  /// Sorted.
  std::vector<Move> moves;
};

/// Looks for helpers of a function whose body has changed, and takes what they get out of
/// `placement`.
std::vector<Transfer> follow_helpers(const Pairs &pairs, const LocateInput &input,
                                     Placement &placement);

} // namespace sprof::matcher
