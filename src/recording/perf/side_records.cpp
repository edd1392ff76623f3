#include "recording/perf/side_records.h"

#include <algorithm>

namespace sprof::recording {
namespace {

using namespace layout;

ProcessId read_id(Cursor &in) { return static_cast<ProcessId>(in.u32("a process or thread id")); }

/// Ends at a NUL. Padding and the record's time follow it.
std::string_view read_path(Cursor &in) {
  std::string_view rest = in.take(in.remaining(), "a path");
  return rest.substr(0, rest.find('\0'));
}

/// Both records that hold a build id give it a field of this size.
constexpr size_t kBuildIdFieldBytes = 24;

size_t build_id_size(char byte) {
  return std::min<size_t>(static_cast<unsigned char>(byte), kBuildIdBytes);
}

//   pid u32, tid u32, start u64, size u64, file offset u64
//   in version 2:  device and inode, or { size u8, 3 unused, build id }; protection u32, flags u32
//   path
void decode_mapping(RecordHeader header, Cursor &in, RecordSink &sink) {
  Mapping mapping{.process = read_id(in), .is_executable = (header.misc & kMappingIsData) == 0};
  read_id(in);
  mapping.start = in.u64("a mapping's address");
  mapping.size = in.u64("a mapping's size");
  mapping.file_offset = in.u64("a mapping's offset");
  if (header.type == kMmap2) {
    std::string_view file = in.take(kBuildIdFieldBytes, "a mapping's file");
    if ((header.misc & kMappingHasBuildId) != 0 && !in.failed())
      mapping.build_id = file.substr(kBuildIdFieldBytes - kBuildIdBytes, build_id_size(file[0]));
    in.u64("a mapping's protection");
  }
  mapping.path = read_path(in);
  if (!in.failed())
    sink.on_mapping(mapping);
}

//   pid u32, { build id, size u8, 3 unused }, path
void decode_build_id(RecordHeader header, Cursor &in, RecordSink &sink) {
  read_id(in);
  std::string_view field = in.take(kBuildIdFieldBytes, "a build id");
  if (in.failed())
    return;
  bool has_size = (header.misc & kBuildIdHasSize) != 0;
  size_t size = has_size ? build_id_size(field[kBuildIdBytes]) : kBuildIdBytes;
  sink.on_build_id(read_path(in), field.substr(0, size));
}

//   pid u32, parent's pid u32, tid u32, ...
void decode_task(RecordHeader header, Cursor &in, RecordSink &sink) {
  Task task{.process = read_id(in)};
  task.parent = read_id(in);
  task.thread = read_id(in);
  if (in.failed())
    return;
  if (header.type == kExit)
    return sink.on_exit(task);
  // perf lists the processes that were running already as forks, but they inherit nothing.
  if ((header.misc & kForkIsSynthesized) != 0)
    task.parent = task.process;
  sink.on_fork(task);
}

//   pid u32, ...
void decode_new_name(RecordHeader header, Cursor &in, RecordSink &sink) {
  ProcessId process = read_id(in);
  if ((header.misc & kCommIsExec) != 0 && !in.failed())
    sink.on_exec(process);
}

using Decoder = void (*)(RecordHeader, Cursor &, RecordSink &);

Decoder decoder_of(uint32_t type) {
  switch (type) {
  case kMmap:
  case kMmap2:
    return decode_mapping;
  case kBuildId:
    return decode_build_id;
  case kFork:
  case kExit:
    return decode_task;
  case kComm:
    return decode_new_name;
  default:
    return nullptr;
  }
}

} // namespace

bool is_side_record(uint32_t type) { return decoder_of(type) != nullptr; }

void decode_side_record(RecordHeader header, Cursor &body, RecordSink &sink) {
  decoder_of(header.type)(header, body, sink);
}

} // namespace sprof::recording
