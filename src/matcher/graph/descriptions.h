// Gives both sides of a match their descriptions: the old functions those that the profile stores,
// and the new ones those of today's code.
#pragma once

#include "matcher/graph/graphs.h"

namespace sprof::matcher {

/// Fills the old graph's descriptions. Needs its bodies.
Result<void> read_old_descriptions(const Source &profile, unsigned threads, OldGraph &graph);

/// Fills the new graph's descriptions, for the functions with one body of a known CodeKind. In a
/// line profile such a body also gets its line checksum.
void describe_new_functions(const Program &program, unsigned threads, Graphs &graphs);

} // namespace sprof::matcher
