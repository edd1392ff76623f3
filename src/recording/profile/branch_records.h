#pragma once

#include "binary/binary.h"
#include "recording/address_counts.h"
#include "recording/profile/execution_counts.h"

namespace sprof::recording {

/// The ranges and branches of `recorded`, by address. Those outside the binary's code are left out.
ExecutionCounts count_branch_records(const binary::Binary &binary, const AddressCounts &recorded);

} // namespace sprof::recording
