// Finds renames, working outwards from the functions that kept their names. This is the entry to
// this folder.
//
//     old:  main -> bake  -> grind       Round 1: `main` votes for bake -> roast.
//     new:  main -> roast -> mill        Round 2: now `bake` can vote, for grind -> mill.
//
// A round aligns the paired callers to get their votes, scores each unpaired old function against
// its candidates, and accepts the pairs that are each other's best by a lead. It accepts them all
// at once, so the order of the functions does not matter. When a round accepts nothing, rules are
// learnt from the names; when those do not help, the threshold is lowered. Splits and joins come
// last. Between two profiles, all this is taken back unless there are signs that the code changed.
#pragma once

#include "matcher/renames/search_state.h"

namespace sprof::matcher {

/// Adds the renames to `state.pairing`.
void find_renames(SearchState &state);

} // namespace sprof::matcher
