// Follows the code of a function that is written above its first line: the initialisers of a
// class's members, or a file that is included into the body. Its line offsets are negative, and
// wrap around. They all change when the function moves within its file, with no edit to it:
//
//     old:  65530: reserve()  65531: ...        The constructor is two lines further down now,
//     new:  65528: reserve()  65529: ...        so both counts move by -2.
//
// Code with no line at all is counted at the lowest wrapped offset, and stays there.
#pragma once

#include "matcher/locations/comparison.h"

#include <vector>

namespace sprof::matcher {

/// Sorted. Empty if the wrapped offsets fit as well where they are.
std::vector<Move> move_wrapped_offsets(const BodyComparison &comparison);

} // namespace sprof::matcher
