// Lets counts follow the new call graph, where that is sure.
//
//     old:  parse -> kind() 900 times        new:  parse -> ready()
//           print -> kind() 100 times              print -> kind()
//
// `kind` has lost nine tenths of its calls and gained none, so it cools down to a tenth. Had
// `ready` called it, it would have stayed as it was. `ready` has no samples, and gets the entry
// count 900.
//
// Both apply only to a function without loops, whose counts follow from its entries. One with a
// loop can owe all its samples to a few calls, which sampling counts badly. For the same reason
// nothing that has samples is made hotter, and cooling is not passed on to callees.
#pragma once

#include "matcher/result/decisions.h"

namespace sprof::matcher {

/// Fills the coolings and the entered functions. Needs the successors and the fates.
void follow_calls(const SearchState &state, Decisions &decisions);

} // namespace sprof::matcher
