#pragma once

#include "sprof/function.h"

namespace sprof {

/// Whether each total is the sum of the node's lines and of its inlinees' totals.
bool totals_are_sums(Function function);

} // namespace sprof
