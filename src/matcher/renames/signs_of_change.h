// Decides whether two profiles were recorded from different builds at all.
//
// A profile lacks whatever was not sampled. So two recordings of one binary differ in their
// functions, in their lines and in the targets of their indirect calls, and a search finds renames
// and edits in those differences. They are believed only if there are signs of a change: things
// that a workload does not do.
//
//   - A function has another checksum. That is proof.
//   - A function's lines have all moved, up to its last.
//   - A call that was inlined, and so was direct, has another callee.
//   - The only callee of a call has another name and the same body.
//   - A name has another hash or prefix, and the same body.
//
// Chance can imitate the last four, as when an indirect call reaches one twin and then the other.
// So they must be too many for chance, or else explain most of what the newer profile lacks.
#pragma once

#include "matcher/renames/search_state.h"

namespace sprof::matcher {

/// `state` holds the result of the search.
bool shows_change(const SearchState &state);

} // namespace sprof::matcher
