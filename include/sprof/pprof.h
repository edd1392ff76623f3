// Output for pprof, and for the other viewers that read its profile.proto.
#pragma once

#include "sprof/export.h"
#include "sprof/source.h"
#include "sprof/writer.h"

namespace sprof {

struct PprofOptions {
  bool demangle = true;
};

/// Writes a gzipped profile.proto of what compilers see, with a sample for each line that has a
/// count. Its stack is the chain of inlinees, as the inline frames of one location, below the
/// callers of its context. Lines are offsets from a function's first line, or probes, and the
/// discriminators of one are summed. Names are printable(), and a count stops at 2^63-1.
///
/// It fails with ErrorCode::Unsupported if the library was built without protozero.
SPROF_EXPORT Result<void> write_pprof(const Source &source, const ByteSink &sink,
                                      const PprofOptions &options = {});

} // namespace sprof
