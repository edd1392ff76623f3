// Finds records for a module's new functions by name alone, for want of a caller that leads there.
//
// If a module defines `ns::parse(const char *, int)` and only other modules call it, none of its
// own records mentions the old `ns::parse(const char *)`. So the reader is asked for the records
// whose base name is `parse`. Of those, only the ones that also have the identifier `ns` are
// demangled.
#pragma once

#include "matcher/graph/call_graph.h"
#include "sprof/matcher.h"

namespace sprof::matcher {

/// The names in `reader` that are most like those of the renamable functions that `graph` defines.
Result<std::vector<Name>> find_similar_names(const Reader &reader, const Program &module,
                                             const NewGraph &graph, const MatchOptions &options);

} // namespace sprof::matcher
