#include "merge/merge_log.h"

#include "common/warnings.h"

namespace sprof::tool {

MergeLog::MergeLog(const MergeFlags &flags, FleetOptions &options, bool has_total)
    : flags_(flags), has_total_(has_total) {
  options.on_added = [this](const Input &input, const Reader &reader) {
    note_added(input, reader);
  };
  if (flags.failure_mode != FailureMode::Any)
    options.on_invalid = [this](const Error &error) {
      warn(error.message() + "; this input is left out");
      left_out_++;
      progress_->advance();
    };
}

void MergeLog::start(std::span<const Input> files) {
  progress_.emplace("merging", files.size());
  write_ = flags_.output.write_options();
  added_ = left_out_ = 0;
  gcov_input_.clear();
}

void MergeLog::note_added(const Input &input, const Reader &reader) {
  warn_if_empty(input.path, reader);
  warn_of_skipped(input.path, reader);
  if (has_total_ && same_file(input.path, flags_.output.path()))
    write_ = flags_.output.write_options_replacing(reader);
  if (gcov_input_.empty() && reader.format() == Format::Gcov)
    gcov_input_ = input.path;
  added_++;
  progress_->advance();
}

Result<void> MergeLog::check_some_were_read() const {
  if (flags_.failure_mode == FailureMode::All && added_ == 0 && left_out_ > 0)
    return failure("no input could be read");
  return {};
}

Result<WriteOptions> MergeLog::finish(const Merged &merged) {
  progress_.reset();
  SPROF_CHECK(check_some_were_read());
  if (!gcov_input_.empty())
    flags_.output.note_if_leaving_gcov(gcov_input_, Format::Gcov, write_.format);
  warn_if_saturated(merged);
  return write_;
}

} // namespace sprof::tool
