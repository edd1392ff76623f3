// GCC 12 has no discriminators, so the block that starts `for (p = first(); p; ...)` gets the count
// of the loop's line. If that block runs whenever the function does, GCC takes this as the entry's
// count, and then scales the whole function down until the entry equals the profile's head count. A
// function that was entered once and loops for the whole run comes out cold. Later releases raise
// the head count.
//
// Raising it without need does harm too: calls in the loop seem to run once for each entry, and are
// not inlined. GCC copies a loop's first test and hoists its invariants only after it has read the
// profile, so such code is no reason. It shows by having the line and column of code in the loop.
#pragma once

#include "binary/code.h"
#include "binary/function.h"
#include "binary/location_map.h"

#include <cstdint>
#include <span>

namespace sprof::recording {

/// The lowest head count that leaves the function's other counts as they are. It is 0 unless the
/// compiler is such a GCC. `runs` has the count of each instruction.
uint64_t lowest_head_count(const binary::Function &function, const binary::Code &code,
                           const binary::LocationMap &map, std::span<const uint64_t> runs);

} // namespace sprof::recording
