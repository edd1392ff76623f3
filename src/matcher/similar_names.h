// Finds records for a module's new functions by name alone, for want of a caller that leads there.
#pragma once

#include "matcher/sides.h"

namespace sprof::matcher {

/// The names in `reader` that are most like those of the new functions in `sides`.
Result<std::vector<Name>> find_similar_names(const Reader &reader, const Program &module,
                                             const Sides &sides, const MatchOptions &options);

} // namespace sprof::matcher
