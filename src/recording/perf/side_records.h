// The records of a perf.data that say what each process has mapped.
#pragma once

#include "recording/perf/data_layout.h"
#include "recording/perf/records.h"
#include "support/io/cursor.h"

namespace sprof::recording {

/// Whether decode_side_record() takes records of this type.
bool is_side_record(uint32_t type);

/// `body` follows `header`. Nothing is passed on if it fails.
void decode_side_record(layout::RecordHeader header, Cursor &body, RecordSink &sink);

} // namespace sprof::recording
