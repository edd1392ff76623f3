#pragma once

#include "sprof/function.h"

#include <cstdint>

namespace sprof {

/// The samples of `tree` and all below it, as Tally counts them.
uint64_t samples_in(Node tree);

} // namespace sprof
