// Tells a profile of another program from a stale profile of this one.
//
// Any two programs share `main`, a few library calls and some inlined templates, so a match always
// finds something. Applying it would give the counts of a server's `main` to a tool's. What tells
// them apart is the records: those of another program's own functions have no successor, or one
// that calls quite different functions.
#pragma once

#include "matcher/result/decisions.h"

namespace sprof::matcher {

/// `coverage` is what the program claims.
bool is_other_program(const Pairing &pairing, const Decisions &decisions, Coverage coverage);

} // namespace sprof::matcher
