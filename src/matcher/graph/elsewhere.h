// Decides which old functions may still exist although the program does not mention them.
//
// If the program is one module, any function may live in another. If it is whole, an unmentioned
// function is gone, unless it is called from a library: when the program only declares `qsort`, the
// profile's `msort_with_tmp` is still there, and must not be given to a new function.
#pragma once

#include "matcher/graph/graphs.h"

namespace sprof::matcher {

/// Fills `in_library` and `may_live_elsewhere`. All else in the two graphs must be filled.
void find_living_elsewhere(Coverage coverage, Graphs &graphs);

} // namespace sprof::matcher
