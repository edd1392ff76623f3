// A sample is one line, or several if it has a call stack:
//
//   HEAD [BRANCHES]          [HEAD]
//                            <tab>FRAME ...
//                            [BRANCHES]
//
// Other lines are blank, comments, or records such as PERF_RECORD_MMAP2. perf has sorted them.
#include "recording/perf/script_reader.h"

#include "recording/perf/script_fields.h"
#include "support/io/text_input.h"

#include <map>
#include <set>

namespace sprof::recording {
namespace {

/// A line has at most a few hundred branch records, or one symbol.
constexpr size_t kMaxLineBytes = size_t{4} << 20;
constexpr std::string_view kRecordPrefix = "PERF_RECORD_";

class ScriptReader {
public:
  ScriptReader(InputStream &input, RecordSink &sink) : input_(input), sink_(sink) {}

  Result<RecordingFacts> read() {
    if (input_.peek(kUtf8ByteOrderMark.size()).starts_with(kUtf8ByteOrderMark))
      input_.consume(kUtf8ByteOrderMark.size());
    for (std::string_view bytes; !(bytes = peek_line()).empty();) {
      line_number_++;
      size_t size = std::min(line_end_, bytes.size());
      line_ = bytes.substr(0, size);
      if (line_.ends_with('\r'))
        line_.remove_suffix(1);
      if (size > kMaxLineBytes)
        return error("the end of the line", line_.data());
      if (size == bytes.size()) {
        SPROF_CHECK(take_unfinished_line());
        break;
      }
      SPROF_CHECK(take_line(/*frame_follows=*/bytes.substr(size + 1).starts_with('\t')));
      input_.consume(size + 1);
    }
    finish_stack();
    return std::move(facts_);
  }

private:
  /// The next line and, unless the input ends, the first byte after it. Sets line_end_.
  std::string_view peek_line() {
    for (size_t wanted = 1;;) {
      std::string_view bytes = input_.peek(wanted);
      line_end_ = bytes.find('\n');
      bool is_whole = line_end_ != bytes.npos && line_end_ + 1 < bytes.size();
      if (is_whole || bytes.size() < wanted || bytes.size() > kMaxLineBytes)
        return bytes;
      wanted = bytes.size() + 1;
    }
  }

  /// Part of an address reads as another address, so only whole branch records are taken.
  Result<void> take_unfinished_line() {
    if (trim_left(line_).empty())
      return {};
    bool ends_in_file_name = line_.ends_with(')');
    if (!has_understood_a_line_ || ends_in_file_name)
      return take_line(/*frame_follows=*/false);
    facts_.warnings.emplace_back(kCutShort);
    const char *damage = nullptr;
    branches_.clear();
    parse_branches(line_, branches_, damage);
    if (branches_.empty())
      return {};
    if (damage != nullptr)
      line_ = line_.substr(0, damage - line_.data());
    return take_line(/*frame_follows=*/false);
  }

  Result<void> take_line(bool frame_follows) {
    branches_.clear();
    std::string_view text = trim_left(line_);
    if (text.empty() || text.starts_with('#')) {
      finish_stack();
      return {};
    }
    const char *damage = nullptr;
    std::string_view head = line_.substr(0, parse_branches(line_, branches_, damage));
    if (size_t record = head.find(kRecordPrefix); record != head.npos)
      return take_record(line_.substr(record + kRecordPrefix.size()));
    if (damage != nullptr)
      return error("a branch record such as 0x401a2c/0x401b00/P/-/-/0", damage);
    if (line_.starts_with('\t') && branches_.empty())
      return take_frame();
    if (!stack_.empty() && trim_left(head).empty()) {
      finish_stack(branches_);
      return {};
    }
    finish_stack();
    return take_sample(parse_sample_head(head, frame_follows), frame_follows);
  }

  Result<void> take_record(std::string_view record) {
    finish_stack();
    has_understood_a_line_ = true;
    // The rest of such a file would pass for a mapping's path.
    if (size_t stray = record.find('\r'); stray != record.npos)
      return error("lines that end in LF or CRLF, not in CR", &record[stray]);
    if (!parse_side_record(record, sink_, facts_.lost_samples))
      return error("the record's fields as perf prints them", record.data());
    return {};
  }

  Result<void> take_sample(const SampleHead &head, bool has_stack) {
    // A tracepoint, or a sample whose stack is empty, has no address.
    bool is_sample = has_stack || head.address || !branches_.empty() ||
                     (has_understood_a_line_ && !head.event.empty());
    if (!is_sample)
      return error("a sample's address", trim_left(line_).data());
    has_understood_a_line_ = true;
    Sample sample{.event = event_index(head.event),
                  .process = head.process,
                  .is_process_certain = false,
                  .place = {head.address.value_or(0)}};
    if (has_stack) {
      stack_owner_ = sample;
      return {};
    }
    sample.branches = branches_;
    if (!head.address && !branches_.empty())
      sample.place.address = branches_.front().to;
    sink_.on_sample(sample);
    return {};
  }

  Result<void> take_frame() {
    std::optional<StackFrame> frame = parse_frame(line_);
    if (!frame)
      return error("the address of a stack frame", trim_left(line_).data());
    has_understood_a_line_ = true;
    auto file = files_.find(frame->file);
    frame->file = file != files_.end() ? *file : *files_.emplace(frame->file).first;
    // perf prints an address once for each function that was inlined there, the real one last.
    if (last_frame_was_inlined_ && !stack_.empty() && stack_.back().address == frame->address)
      stack_.pop_back();
    last_frame_was_inlined_ = trim_right(line_).ends_with("(inlined)");
    stack_.push_back(*frame);
    return {};
  }

  void finish_stack(std::span<const Branch> branches = {}) {
    if (stack_.empty())
      return;
    if (!stack_owner_)
      stack_owner_ = Sample{.event = event_index({}), .is_process_certain = false};
    stack_owner_->place = stack_.front();
    stack_owner_->callers = std::span(stack_).subspan(1);
    stack_owner_->branches = branches;
    sink_.on_sample(*stack_owner_);
    stack_owner_.reset();
    stack_.clear();
  }

  uint32_t event_index(std::string_view name) {
    if (auto found = event_by_name_.find(name); found != event_by_name_.end())
      return found->second;
    facts_.events.emplace_back(name);
    return event_by_name_.emplace(name, event_by_name_.size()).first->second;
  }

  Error error(const std::string &expected, const char *at) const {
    if (!has_understood_a_line_)
      return {ErrorCode::UnknownFormat,
              "this is neither a perf.data nor the text of `perf script --show-mmap-events`",
              input_.name()};
    return {.code = ErrorCode::Malformed,
            .what = "expected " + expected,
            .file = input_.name(),
            .line = line_number_,
            .column = static_cast<uint64_t>(at - line_.data()) + 1};
  }

  InputStream &input_;
  RecordSink &sink_;
  RecordingFacts facts_ = {.is_text = true};
  std::map<std::string, uint32_t, std::less<>> event_by_name_;
  std::set<std::string, std::less<>> files_; ///< For stack_, which outlives a line.

  std::string_view line_;
  size_t line_end_ = 0;
  uint64_t line_number_ = 0;
  bool has_understood_a_line_ = false;

  std::vector<Branch> branches_;
  std::optional<Sample> stack_owner_;
  std::vector<StackFrame> stack_;
  bool last_frame_was_inlined_ = false;
};

} // namespace

Result<RecordingFacts> read_perf_script(InputStream &input, RecordSink &sink) {
  return ScriptReader(input, sink).read();
}

} // namespace sprof::recording
