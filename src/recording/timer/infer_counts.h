// A timer measures time, not executions. This finds the counts that explain its samples best and
// also obey the control-flow graph. docs/generating.md describes the method.
#pragma once

#include "binary/binary.h"
#include "recording/address_counts.h"
#include "recording/profile/execution_counts.h"
#include "recording/timer/timed_code.h"

namespace sprof::recording {

struct InferredCounts {
  ExecutionCounts counts;
  UnplacedSamples unplaced;
};

/// From the `samples` and `calls` of `counts`. A sample weighs as much as one branch record.
Result<InferredCounts> infer_counts(binary::Binary &binary, const AddressCounts &counts);

} // namespace sprof::recording
