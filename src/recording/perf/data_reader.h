#pragma once

#include "recording/perf/input_stream.h"
#include "recording/perf/records.h"

namespace sprof::recording {

/// Reads a perf.data, in its file or its pipe form. `input` starts with layout::kMagic.
Result<RecordingFacts> read_perf_data(InputStream &input, RecordSink &sink);

} // namespace sprof::recording
