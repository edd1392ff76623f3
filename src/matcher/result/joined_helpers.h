// Finds the helpers that are gone because their code was written into their caller.
//
//     old:  parse -> skip_spaces        new:  parse, which now has the loop of `skip_spaces`
//
// That takes a description of both. A helper that was called from several places is left alone,
// since nothing says which of its samples belong to which.
#pragma once

#include "matcher/result/decisions.h"

namespace sprof::matcher {

/// Fills the joined helpers and sets their fates. Needs the successors and all other fates.
void join_helpers(const SearchState &state, Decisions &decisions);

} // namespace sprof::matcher
