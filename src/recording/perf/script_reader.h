#pragma once

#include "recording/perf/input_stream.h"
#include "recording/perf/records.h"

namespace sprof::recording {

/// Reads the output of `perf script`, with any choice of fields that includes `ip` or `brstack`.
Result<RecordingFacts> read_perf_script(InputStream &input, RecordSink &sink);

} // namespace sprof::recording
