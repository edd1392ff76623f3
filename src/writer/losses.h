#pragma once

#include "writer/plan.h"

namespace sprof {

/// Adds the sentence `loss`, or fails with it if the options require all details.
Result<void> report_lost_detail(const Plan &plan, std::string loss, WriteReport &report);

/// The same for checksums that the output leaves out. Builds would be summed without them, so this
/// also fails if the options require all versions.
Result<void> report_lost_checksums(const Plan &plan, WriteReport &report);

/// For the formats that have no flags or sections: adds a sentence for each thing left out.
Result<void> report_losses(const Plan &plan, WriteReport &report);

/// Adds a sentence if the output leaves out hidden versions, or fails if the options forbid that.
Result<void> report_lost_versions(const Plan &plan, WriteReport &report);

/// For raw binary and gcov: refuses a profile whose samples would mean something else in them.
Result<void> require_line_profile_with_names(const Plan &plan);

/// For the formats whose names end in a NUL.
Result<void> require_no_nul(std::span<const Name> names);

} // namespace sprof
