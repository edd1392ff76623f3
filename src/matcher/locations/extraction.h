// Follows code that moved out of a function into a new helper.
//
//     old f:  a()  b()  c()  d()           new f:  a()  helper()  d()
//                                          new helper:  b()  c()
//
// The body of each unpaired callee is spliced in after its call, which gives a() helper() b() c()
// d(), and the old function is aligned with that. A helper that then takes a good run of locations
// holds code that moved, and the repaired profile shows it as an inlinee.
#pragma once

#include "matcher/locations/locate.h"

#include <vector>

namespace sprof::matcher {

/// Locations that moved from a function to the helper that it calls at `site`.
struct Extraction {
  Location site;
  NewId helper;
  /// Sorted. They lead to the helper's own locations.
  std::vector<Move> moves;
};

/// Takes the locations that helpers get out of `placement`, which is then no longer unchanged. It
/// is left with no move at all if the function has become a wrapper.
std::vector<Extraction> find_extractions(const BodyComparison &comparison, Placement &placement);

} // namespace sprof::matcher
