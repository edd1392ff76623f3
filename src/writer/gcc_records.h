// GCC before 16 cuts each name of a profile at its first dot, and of the records that then share a
// name it keeps the last. So `f.cold` would replace `f`, unless the two are summed beforehand.
#pragma once

#include "sprof/profile.h"
#include "writer/plan.h"

#include <optional>

namespace sprof {

/// The plan's source with each such group of records summed under the name that GCC looks up. Empty
/// if it has no such group. The sum cannot be taken apart again, so `report` gets it as a loss.
Result<std::optional<Profile>> join_records_for_gcc(const Plan &plan, WriteReport &report);

} // namespace sprof
