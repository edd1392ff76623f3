#pragma once

#include "merge/flags.h"
#include "sprof/edit.h"

#include <optional>
#include <string>
#include <vector>

namespace sprof::tool {

/// What the command line asks to be done to the merged profile.
class Edits {
public:
  /// Checks the options and reads the files that they name, so that a mistake in them shows before
  /// a long merge and not after it.
  static Result<Edits> plan(const MergeFlags &flags);

  /// Applies them to `merged`, and writes the result as save_profile() does.
  Result<void> apply_and_save(const Source &merged, const std::string &path, WriteOptions options,
                              bool replaces_input);

private:
  explicit Edits(const MergeFlags &flags) : flags_(&flags) {}

  const Source &current() const { return *current_; }
  /// Makes `view`, which reads from the current stage, the next one.
  Result<void> add_stage(Result<View> view);
  /// As add_stage(), with a note of what `option` dropped.
  Result<void> add_noted_stage(const cl::Option &option, Result<View> view);
  /// Makes `profile` the only stage. It owns its samples, so the earlier ones can be freed.
  Result<void> replace_stages(Result<Profile> profile);

  // The edits, in the order that they apply.
  Result<void> change_names();
  Result<void> drop_folded();
  Result<void> remove();
  Result<void> change_layout();
  Result<void> cap_inlinees();
  Result<void> filter();
  Result<void> keep_listed();
  Result<void> trim();
  Result<void> set_traits_and_symbols(WriteOptions &options);
  Result<void> fit_size_limit(const WriteOptions &options);

  const MergeFlags *flags_;
  NameTable known_names_;
  RenameList renames_;
  NameTable symbols_;
  std::vector<std::string> listed_;
  std::optional<double> share_to_keep_;
  // Each may read from the one before.
  std::vector<View> stages_;
  const Source *current_ = nullptr;
};

} // namespace sprof::tool
