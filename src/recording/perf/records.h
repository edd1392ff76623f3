// What a recording holds, whichever of perf's forms it came in.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sprof::recording {

using ProcessId = int32_t;

/// The owner of the kernel's own mappings.
inline constexpr ProcessId kKernelProcess = -1;
/// For a sample that does not say whose it is.
inline constexpr ProcessId kUnknownProcess = -2;

struct Mapping {
  ProcessId process = 0;
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t file_offset = 0;
  std::string_view path = {};
  std::string_view build_id = {}; ///< Bytes, not digits. Most mappings have none.
  bool is_executable = true;
  /// The samples that follow may not say whose they are.
  bool is_from_text = false;
};

/// A thread that starts or ends. It inherits its parent's mappings if `process` != `parent`.
struct Task {
  ProcessId process = 0;
  ProcessId thread = 0;
  ProcessId parent = 0;
};

struct Branch {
  uint64_t from = 0;
  uint64_t to = 0;
};

struct StackFrame {
  uint64_t address = 0;
  /// Only in text, where perf may print an offset in this file in place of the address.
  std::string_view file = {};
};

struct Sample {
  uint32_t event = 0; ///< An index into RecordingFacts::events.
  ProcessId process = kUnknownProcess;
  /// Text may give a thread in place of its process, and usually leaves forks out.
  bool is_process_certain = true;
  StackFrame place = {};
  /// Return addresses, innermost first.
  std::span<const StackFrame> callers = {};
  /// Every taken branch, newest first.
  std::span<const Branch> branches = {};
};

/// Receives a recording's records in the order of time. Views end with each call.
class RecordSink {
public:
  virtual ~RecordSink() = default;

  /// May come before or after the file's mappings.
  virtual void on_build_id(std::string_view path, std::string_view build_id) = 0;
  virtual void on_mapping(const Mapping &mapping) = 0;
  virtual void on_fork(const Task &task) = 0;
  virtual void on_exec(ProcessId process) = 0;
  virtual void on_exit(const Task &task) = 0;
  virtual void on_sample(const Sample &sample) = 0;
};

/// What is known only when a recording has been read to its end.
struct RecordingFacts {
  bool is_text = false;
  /// Names such as "cycles:u". Text may have one that is empty.
  std::vector<std::string> events = {};
  uint64_t lost_samples = 0;
  /// Sentences, without the file's name.
  std::vector<std::string> warnings = {};
};

inline constexpr const char *kCutShort =
    "the recording was cut short, so only the samples before the cut were used";
inline constexpr const char *kDirectoryAdvice =
    "sprof cannot read the folder that `perf record --threads` writes; record without that option, "
    "or give it the output of `perf script --show-mmap-events`";

} // namespace sprof::recording
