#pragma once

#include <cstddef>

namespace sprof {

/// Enough work to be worth handing to a thread. Smaller profiles start none.
inline constexpr size_t kFunctionsPerTask = 128;

} // namespace sprof
