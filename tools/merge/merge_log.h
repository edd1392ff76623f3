#pragma once

#include "common/terminal.h"
#include "merge/flags.h"

#include <optional>
#include <span>
#include <string>

namespace sprof::tool {

/// Follows a merge: shows its progress, warns of its inputs, and learns from them how to write it.
class MergeLog {
public:
  /// Sets the callbacks of `options`, which then refer to this. `has_total` says whether the output
  /// is among the inputs.
  MergeLog(const MergeFlags &flags, FleetOptions &options, bool has_total);
  MergeLog(const MergeLog &) = delete;
  MergeLog &operator=(const MergeLog &) = delete;

  void start(std::span<const Input> files);
  /// An error if --failure-mode=all applies.
  Result<void> check_some_were_read() const;
  /// Checks the result and warns of it. Returns the options to write it with.
  Result<WriteOptions> finish(const Merged &merged);

private:
  void note_added(const Input &input, const Reader &reader);

  const MergeFlags &flags_;
  bool has_total_;
  std::optional<Progress> progress_;
  WriteOptions write_;
  size_t added_ = 0;
  size_t left_out_ = 0;
  std::string gcov_input_; ///< The first, if there is one.
};

} // namespace sprof::tool
