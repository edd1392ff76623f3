#include "match/slices.h"

#include "common/table.h"
#include "common/warnings.h"
#include "match/findings.h"
#include "match/new_program.h"
#include "sprof/slice.h"
#include "support/io/input_file.h"

#include <array>
#include <atomic>
#include <mutex>
#include <set>
#include <utility>

namespace sprof::tool {
namespace {

namespace fs = std::filesystem;

/// The path of `file` below the working folder, or else below the root, is repeated below `folder`.
Result<fs::path> slice_path(const fs::path &folder, const fs::path &file) {
  std::error_code failed;
  fs::path here = fs::current_path(failed);
  fs::path absolute = (here / file).lexically_normal();
  fs::path relative = absolute.lexically_relative(here);
  fs::path path = folder / (*relative.begin() == ".." ? absolute.relative_path() : relative);
  if (!failed)
    fs::create_directories(path.parent_path(), failed);
  if (failed)
    return Error{ErrorCode::Io, "cannot make the folder: " + failed.message(), path.parent_path()};
  return path += ".slice";
}

/// Its add() may be called from any thread.
class SliceFolder {
public:
  SliceFolder(const MatchFlags &flags, const std::string &path, const Reader &profile,
              const MatchOptions &options)
      : flags_(flags), path_(path), profile_(profile), options_(options) {}

  Result<void> add(const fs::path &file, const ir::ReadProgram &unit) {
    warn_once(unit.warnings);
    if (!unit.failures.empty()) {
      warn(unit.failures.front().message());
      failed_++;
      return {};
    }
    SPROF_TRY(Profile part, slice_of(unit.program));
    WriteOptions options = write_options_for_slice(flags_);
    options.threads = 1;
    SPROF_TRY(std::vector<std::byte> bytes, encode(part, options));
    SPROF_TRY(fs::path path, slice_path(flags_.slices.getValue(), file));
    return write_if_changed(path, {reinterpret_cast<const char *>(bytes.data()), bytes.size()});
  }

  Result<void> finish() const {
    if (failed_ != 0)
      return failure(counted(failed_, "file") + " could not be described, and got no new slice");
    if (written_ + unchanged_ == 0)
      return failure("found no code to make slices for");
    if (!flags_.no_repair && !compared_any_)
      warn(path_ + ": no samples could be compared with any of the files. Run sprof-match on the "
                   "whole program, without --slices, to see why");
    note(counted(written_, "slice") + " written, " + std::to_string(unchanged_) + " unchanged");
    return {};
  }

private:
  Result<Profile> slice_of(const Program &module) {
    if (flags_.no_repair)
      return slice(profile_, module);
    SPROF_TRY(Match found, match_module(profile_, module, options_));
    note_findings(found);
    return slice_with_repairs(profile_, module, found);
  }

  void note_findings(const Match &found) {
    std::scoped_lock lock(mutex_);
    warn_of_unrepaired(path_, found);
    compared_any_ |= found.account.compared() != 0;
  }

  // A slice that keeps its time stamp does not make a build compile its module again.
  Result<void> write_if_changed(const fs::path &path, std::string_view bytes) {
    if (std::error_code absent; fs::file_size(path, absent) == bytes.size()) {
      SPROF_TRY(InputFile old, InputFile::open(path, {.copy = true}));
      if (old.bytes() == bytes) {
        unchanged_++;
        return {};
      }
    }
    SPROF_CHECK(profile_.check_unchanged());
    written_++;
    return write_file(path, bytes);
  }

  void warn_once(const std::vector<std::string> &warnings) {
    std::scoped_lock lock(mutex_);
    for (const std::string &warning : warnings)
      if (warned_.insert(warning).second)
        warn(warning);
  }

  const MatchFlags &flags_;
  const std::string &path_;
  const Reader &profile_;
  const MatchOptions &options_;
  std::atomic<size_t> written_ = 0;
  std::atomic<size_t> unchanged_ = 0;
  std::atomic<size_t> failed_ = 0;
  std::mutex mutex_;
  std::set<std::string> warned_;
  bool compared_any_ = false;
};

} // namespace

Result<Profile> slice_with_repairs(const Reader &profile, const Program &module,
                                   const Match &found) {
  // Once sprof has repaired a slice, LLVM's own search for renames has no more to find in it.
  return repaired_slice(profile, module, found,
                        {.rename_candidates = found.renames.empty() && found.maps.empty()});
}

WriteOptions write_options_for_slice(const MatchFlags &flags) {
  WriteOptions options = flags.output.write_options();
  WriteOptions for_slices = slice_write_options();
  options.compression = options.compression ? options.compression : for_slices.compression;
  options.index = for_slices.index;
  options.keep_summary = for_slices.keep_summary;
  return options;
}

Result<void> write_slices(const MatchFlags &flags, const MatchArguments &arguments,
                          MatchOptions options) {
  // The threads share the modules.
  options.threads = 1;
  const std::string &path = arguments.old_profiles.front();
  SPROF_TRY(Reader profile, open_profile(path));
  SPROF_CHECK(check_reviewed(flags.use_renames, options.reviewed,
                             std::array{&std::as_const(profile)}, Program(), false));
  SliceFolder folder(flags, path, profile, options);
  SPROF_CHECK(for_each_new_unit(
      arguments.new_paths, flags, profile.traits(),
      [&](const fs::path &file, const ir::ReadProgram &unit) { return folder.add(file, unit); }));
  warn_of_skipped(path, profile);
  return folder.finish();
}

} // namespace sprof::tool
