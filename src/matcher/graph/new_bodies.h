// Unites the program's definitions of each function into one body.
//
// An inline function is described by every module that uses it, and by some only after it was
// optimised. Its body is the union of all their locations and calls. Its control-flow graph is used
// only if the unoptimised definitions agree on it.
#pragma once

#include "matcher/graph/call_graph.h"
#include "matcher/graph/new_names.h"

namespace sprof::matcher {

/// The body of one definition on its own.
NewDraft body_of(const ProgramFunction &definition, const NewNames &names);

/// Fills `definitions`, `bodies`, `blocks` and `incomplete`, for all of `names`.
void add_new_bodies(const Program &program, const NewNames &names, unsigned threads,
                    NewGraph &graph);

} // namespace sprof::matcher
