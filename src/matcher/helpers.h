// Follows code that moved into a new helper, or out of one that is gone.
#pragma once

#include "matcher/pairs.h"

#include <vector>

namespace sprof::matcher {

/// Locations that moved between a function and the helper called at `site`.
struct Transfer {
  Location site;
  Symbol helper = kNoSymbol;
  /// Sorted.
  std::vector<Move> moves;
};

struct Transfers {
  /// From the old function to a new helper, and from an old helper to the new function.
  std::vector<Transfer> extracted;
  std::vector<Transfer> absorbed;
};

/// Looks for helpers of a function whose body has changed, and takes what they get out of
/// `placement`.
Transfers follow_helpers(const Pairs &pairs, const LocateInput &input, Placement &placement);

} // namespace sprof::matcher
