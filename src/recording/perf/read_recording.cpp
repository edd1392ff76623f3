#include "recording/perf/read_recording.h"

#include "recording/perf/data_layout.h"
#include "recording/perf/data_reader.h"
#include "recording/perf/script_reader.h"
#include "support/io/packing.h"

namespace sprof::recording {
namespace {

Result<RecordingFacts> read_by_format(InputStream &input, RecordSink &sink) {
  constexpr size_t kTellingBytes = 64;
  std::string_view start = input.peek(kTellingBytes).substr(0, kTellingBytes);
  auto refuse = [&](ErrorCode code, const char *what) { return Error{code, what, input.name()}; };
  if (start.starts_with(layout::kMagic))
    return read_perf_data(input, sink);
  if (start.empty())
    return refuse(ErrorCode::Truncated, "the recording is empty");
  if (start.starts_with(layout::kBigEndianMagic) || start.starts_with(layout::kVersion1Magic))
    return refuse(ErrorCode::Unsupported,
                  "this perf.data is big-endian or from before Linux 3.4; give sprof the output of "
                  "`perf script --show-mmap-events`");
  if (start.starts_with("\177ELF"))
    return refuse(ErrorCode::UnknownFormat,
                  "this is an ELF file, not a recording; record it with `perf record`");
  SPROF_CHECK(require_plain(start, input.name()));
  return read_perf_script(input, sink);
}

} // namespace

Result<RecordingFacts> read_recording(InputStream &input, RecordSink &sink) {
  Result<RecordingFacts> facts = read_by_format(input, sink);
  SPROF_CHECK(input.status());
  return facts;
}

} // namespace sprof::recording
