#pragma once

#include "diff/flags.h"
#include "sprof/compare.h"

namespace sprof::tool {

/// Keeps the changes that --function and --containing ask for. The totals stay those of the whole.
void select_changes(const DiffFlags &flags, Comparison &comparison);

} // namespace sprof::tool
