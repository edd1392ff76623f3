// Keeps a repaired profile from being repaired further.
//
// A repair leaves the records of the functions that it could not pair under their old names. If the
// result is matched against the same code, they are searched again, with other rivals and other
// rules, and a few pairs that fell just short now pass. But no function has been edited, and no
// caller shows a rename, so nothing has been learnt since they were turned down. The same goes
// for a fresh profile and a program that lacks a few of its files.
#pragma once

#include "matcher/renames/search_state.h"

namespace sprof::matcher {

/// Whether the search, whose result `state` holds, has found only such pairs.
bool has_paired_only_leftovers(const SearchState &state);

} // namespace sprof::matcher
