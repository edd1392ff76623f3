// The parts of a line of `perf script`. Which fields it prints is the user's choice, and nothing
// in the text says which those were, so each is known by its shape.
#pragma once

#include "recording/perf/records.h"

#include <optional>
#include <string_view>
#include <vector>

namespace sprof::recording {

/// What comes before a sample's branch records or call stack.
struct SampleHead {
  ProcessId process = kUnknownProcess;
  std::string_view event = {};
  std::optional<uint64_t> address = {};
};

/// With `has_stack`, the address is not here but in the stack's first frame.
SampleHead parse_sample_head(std::string_view text, bool has_stack);

/// A line of a call stack. The frame's file is a part of `line`.
std::optional<StackFrame> parse_frame(std::string_view line);

/// Appends the branch records of `line`, and returns where they start, or else its size. Sets
/// `damage` to the first record that is not whole.
size_t parse_branches(std::string_view line, std::vector<Branch> &branches, const char *&damage);

/// `record` follows "PERF_RECORD_". Passes the record on if it matters, and adds to `lost_samples`.
/// Returns false if it is damaged.
bool parse_side_record(std::string_view record, RecordSink &sink, uint64_t &lost_samples);

} // namespace sprof::recording
