// How the tools open and write profiles, so that they agree in flags and in warnings.
#pragma once

#include "common/tool.h"
#include "sprof/files.h"
#include "sprof/fleet.h"
#include "sprof/reader.h"
#include "sprof/writer.h"
#include "support/io/paths.h"

#include <string>
#include <string_view>
#include <vector>

namespace sprof::tool {

/// Describes OutputFlags. Append it to the tool's help.
inline constexpr std::string_view kOutputHelp = R"(
Output (what is not given stays as in the input):
  -o FILE                   Replaced whole or not at all; it may be the profile to update
  --format FORMAT           extbinary (default), text, binary or gcov; an update keeps its own
  --gcov-version N          Write gcov 1 (GCC up to 11), 2 (GCC 12 to 15; default) or 3 (GCC 16)
  --compress CODEC          none, zlib or zstd. No LLVM reads zstd: use it only for storage
  --use-md5[=false]         Store names as MD5 hashes
  --split-layout[=false]    Store functions without inlinees apart
  --no-index                Leave out sprof's look-up index and other sections that LLVM skips
  --strip-description       Leave out the description of the code, which only sprof-match uses
  --drop-profile-symbol-list  Leave out the list of the program's functions
)";

/// The options of a tool that writes a profile, with llvm-profdata's spellings too.
class OutputFlags {
public:
  /// llvm-profdata's --binary chooses a format. A tool may need that name for something else.
  explicit OutputFlags(bool binary_is_format = true);

  /// Empty if -o was not given.
  const std::string &path() const { return path_; }
  bool has_format() const { return given(format_) || given(format_flag_) || given(gcov_version_); }
  WriteOptions write_options() const;
  /// For an output that takes the place of `old`, whose format it keeps unless an option asks for
  /// another. Writing then fails if that format cannot hold the result.
  WriteOptions write_options_replacing(const Reader &old) const;
  /// Notes that a gcov input becomes extended binary, if no format was given.
  void note_if_leaving_gcov(const std::string &path, Format input, Format output) const;

private:
  cl::opt<std::string> path_{"output", cl::ZeroOrMore};
  cl::alias path_alias_{"o", cl::aliasopt(path_)};
  cl::opt<Format> format_;
  /// llvm-profdata's --text, --binary and so on. The later of this and --format counts.
  cl::opt<Format> format_flag_;
  cl::opt<uint32_t> gcov_version_{"gcov-version", cl::ZeroOrMore};
  cl::opt<Compression> compression_;
  cl::opt<bool> compress_all_{"compress-all-sections", cl::ZeroOrMore};
  cl::opt<bool> md5_names_{"use-md5", cl::ZeroOrMore};
  cl::opt<bool> split_layout_{"split-layout", cl::ZeroOrMore};
  cl::opt<bool> no_index_{"no-index", cl::ZeroOrMore};
  cl::opt<bool> strip_description_{"strip-description", cl::ZeroOrMore};
  cl::opt<bool> drop_symbols_{"drop-profile-symbol-list", cl::ZeroOrMore};
};

/// With the threads and limits of the command line. Packed files are unpacked, and mapped ones
/// watched.
ReadOptions read_options();

/// Warns if the profile has no functions.
Result<Reader> open_profile(const std::string &path, const ReadOptions &options = read_options());

void warn_if_empty(const std::string &path, const Reader &reader);

/// Warns of what the file holds that `reader` passed over. Call it after reading.
void warn_of_skipped(const std::string &path, const Reader &reader);

/// An error if `output` would be written over one of `inputs`, or two of those are standard input.
/// Empty paths are passed over.
Result<void> check_paths(const std::vector<std::string> &inputs, const std::string &output);

/// An error if `path` is packed, as by gzip: an update would leave it unpacked.
Result<void> require_not_packed(const std::string &path);

/// The lock that keeps two tools from both reading `path` before either replaces it.
Result<UpdateLock> lock_for_update(const std::string &path);

/// Says that the tool waits for that lock.
void note_waiting_for(const std::string &path);

/// A profile that is written in full, and has not yet replaced the file at its path.
class StagedProfile {
public:
  /// The first half of save_profile().
  static Result<StagedProfile> write(const Source &source, const std::string &path,
                                     WriteOptions options, bool replaces_input,
                                     const std::string &destination = {});
  /// The second half.
  Result<void> commit();

private:
  StagedProfile(OutputFile file, std::string path, bool sync, WriteReport report)
      : file_(std::move(file)), path_(std::move(path)), sync_(sync), report_(std::move(report)) {}

  OutputFile file_;
  std::string path_;
  bool sync_;
  WriteReport report_;
};

/// Writes the profile, and warns of whatever the format cannot hold. An output that
/// `replaces_input` fails instead, with nothing written, if it would leave out versions or
/// checksums. `destination` is where the caller will move the file, if it does not stay at `path`.
Result<void> save_profile(const Source &source, const std::string &path,
                          const WriteOptions &options, bool replaces_input = false,
                          const std::string &destination = {});

} // namespace sprof::tool
