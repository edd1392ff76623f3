// Some records hide others from GCC, unless they are summed beforehand.
//
// - GCC before 16 cuts each name of a profile at its first dot, and of the records that then share
//   a name it keeps the last. So `f.cold` would replace `f`.
// - GCC 16 gives a record without a source file to every function of its name, and then passes over
//   those with files. A merge of version 3 with any other format can have both.
#pragma once

#include "sprof/profile.h"
#include "writer/plan.h"

#include <optional>

namespace sprof {

/// The plan's source with each such group of records summed under the name that GCC looks up. Empty
/// if it has no such group. The sum cannot be taken apart again, so `report` gets it as a loss.
Result<std::optional<Profile>> join_records_for_gcc(const Plan &plan, WriteReport &report);

} // namespace sprof
