// Writing profiles, in the order and with the bytes that LLVM's writer would choose.
#pragma once

#include "sprof/export.h"
#include "sprof/limits.h"
#include "sprof/source.h"

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sprof {

/// Text repeats a name at each mention and indents by depth, so a small profile can have a huge
/// text. By default this many bytes are held for one function and its batch; past that, writing
/// fails with ErrorCode::LimitExceeded.
inline constexpr uint64_t kMaxFunctionTextBytes = uint64_t{256} << 20;

/// An empty optional means "as the source's Traits say".
struct WriteOptions {
  /// Compact binary cannot be written.
  Format format = Format::ExtBinary;
  std::optional<Compression> compression = {};
  /// Names that are known only as GUIDs are written as GUIDs whatever this says. A binary file
  /// cannot mix the two kinds, so one such name makes all of its names GUIDs.
  std::optional<bool> md5_names = {};
  /// Text has `!Flat` lines only if this is set to true.
  std::optional<bool> split_layout = {};
  /// Adds sprof's own sections, which LLVM skips: the index, which makes opening take constant
  /// time, the versions that compilers do not see, and the descriptions of the code.
  bool index = true;
  /// Writes the source's symbol list, if it has one and the format can hold it.
  bool symbol_list = true;
  /// Writes the source's stored summary, if it has one, instead of computing one. In extended
  /// binary, a source that has_summary_of_whole() keeps it in any case.
  bool keep_summary = false;
  /// See SummaryOptions::merge_contexts.
  bool summary_merges_contexts = true;
  uint64_t max_function_text_bytes = kMaxFunctionTextBytes;
  /// write_profile() only: see OutputFile::commit().
  bool sync = false;
  unsigned threads = 1;
  /// Only extended binary with `index` holds every version of a function; any other output reports
  /// the hidden ones as a loss. With this it fails instead, with ErrorCode::Incompatible, before
  /// its first byte.
  bool require_all_versions = false;
  /// The same for flags, vtable counts, attributes, checksums, the symbol list, and names that
  /// compilers could not match or that hashes would replace although `md5_names` is false.
  bool require_all_details = false;
  /// A profile that a reader with these limits would refuse is not written.
  Limits limits = {};
  /// Writes the source's descriptions, which only extended binary with `index` holds. Leaving them
  /// out is not reported as a loss. But only they tell a line profile's versions apart, so its
  /// hidden versions go with them, and those are reported.
  bool descriptions = true;
  /// Each GCC reads one: 1 up to GCC 11, 2 from 12 to 15, and 3 from 16. It is 2 if neither this
  /// nor the source's Traits say.
  std::optional<uint32_t> gcov_version = {};
};

/// Whether a file that is written with `options` stores a summary. From any other, the compiler
/// works out the thresholds by itself.
SPROF_EXPORT bool stores_summary(const WriteOptions &options, const Traits &traits);

struct WriteReport {
  uint64_t bytes = 0;
  /// Sentences that name what the source has and the chosen format cannot hold.
  std::vector<std::string> losses;
};

/// Receives a file's bytes in order, one call at a time.
using ByteSink = std::function<Result<void>(std::string_view bytes)>;

SPROF_EXPORT Result<WriteReport> write_to(const Source &source, const ByteSink &sink,
                                          const WriteOptions &options = {});

/// Writes through an OutputFile, so `path` may be the file that `source` is reading.
SPROF_EXPORT Result<WriteReport> write_profile(const Source &source,
                                               const std::filesystem::path &path,
                                               const WriteOptions &options = {});

/// The file's bytes.
SPROF_EXPORT Result<std::vector<std::byte>> encode(const Source &source,
                                                   const WriteOptions &options = {});

} // namespace sprof
