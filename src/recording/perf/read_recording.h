#pragma once

#include "recording/perf/input_stream.h"
#include "recording/perf/records.h"

namespace sprof::recording {

/// Gives `sink` the records of a perf.data or of the text of `perf script`, whichever `input` is.
Result<RecordingFacts> read_recording(InputStream &input, RecordSink &sink);

} // namespace sprof::recording
