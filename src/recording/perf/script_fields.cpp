#include "recording/perf/script_fields.h"

#include "support/io/text_input.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace sprof::recording {
namespace {

using llvm::StringRef;

constexpr unsigned kDecimal = 10;
constexpr unsigned kHex = 16;
/// Takes "0x" as the sign of hexadecimal. perf prints an offset of 0 without it.
constexpr unsigned kAnyRadix = 0;
/// perf pads an address to this width, and no other number.
constexpr size_t kAddressColumns = 16;

template <class T> bool consume_number(StringRef &text, unsigned radix, T &value) {
  return !text.consumeInteger(radix, value);
}

template <class T> std::optional<T> as_number(StringRef text, unsigned radix) {
  T value = 0;
  return text.getAsInteger(radix, value) ? std::nullopt : std::optional(value);
}

struct Word {
  StringRef text;
  size_t columns; ///< With the blanks before it.

  bool is_label() const { return text.ends_with(":"); }
  bool is_time() const { return is_label() && text.find_first_not_of("0123456789.:") == text.npos; }
  std::optional<uint64_t> as_address() const { return as_number<uint64_t>(text, kHex); }
  /// "PID" or "PID/TID".
  std::optional<ProcessId> as_process() const {
    return as_number<ProcessId>(text.split('/').first, kDecimal);
  }
};

using Words = llvm::SmallVector<Word, 12>;

Words split_words(StringRef text) {
  Words words;
  for (size_t start = 0; (start = text.find_first_not_of(" \t")) != text.npos;) {
    size_t end = std::min(text.find(' ', start), text.size());
    words.push_back({text.slice(start, end), end});
    text = text.substr(end);
  }
  return words;
}

/// A period before the address and a symbol after it may look like hexadecimal too. In text that
/// has lost its padding, the address is taken to follow the event, or else to be the last number.
const Word *find_address(const Word *first, const Word *end, bool follows_event) {
  const Word *last_number = end;
  const Word *last_padded = end;
  for (const Word *word = first; word != end; word++) {
    if (!word->as_address()) {
      if (last_number != end && last_padded != end)
        break;
      continue;
    }
    last_number = word;
    if (word->columns >= kAddressColumns)
      last_padded = word;
  }
  if (last_padded != end)
    return last_padded;
  if (follows_event)
    return first != end && first->as_address() ? first : end;
  return last_number;
}

/// Reads "0xDIGITS" and any "(FILE)" up to the next '/', and returns what follows that, or null.
/// This is where the time goes: a line has dozens of addresses.
const char *read_branch_end(const char *at, const char *end, uint64_t &address) {
  if (end - at < 2 || at[0] != '0' || at[1] != 'x')
    return nullptr;
  const char *digits = at += 2;
  uint64_t value = 0;
  for (unsigned digit = 0; at != end && (digit = llvm::hexDigitValue(*at)) < kHex; at++)
    value = value * kHex + digit;
  address = value;
  if (at == digits || at - digits > std::ptrdiff_t{kAddressColumns})
    return nullptr;
  if (at != end && *at == '(') {
    size_t close = StringRef(at, end - at).find(")/");
    return close != StringRef::npos ? at + close + 2 : nullptr;
  }
  return at != end && *at == '/' ? at + 1 : nullptr;
}

//   MMAP PID/TID: [0xSTART(0xSIZE) @ OFFSET]: x PATH
//   MMAP2 PID/TID: [0xSTART(0xSIZE) @ OFFSET DEVICE INODE GENERATION]: r-xp PATH
//   MMAP2 PID/TID: [0xSTART(0xSIZE) @ OFFSET <BUILD_ID>]: r-xp PATH
bool parse_mapping(StringRef text, RecordSink &sink) {
  Mapping mapping{.is_from_text = true};
  text = text.split(' ').second;
  if (!consume_number(text, kDecimal, mapping.process))
    return false;
  auto [place, file] = text.split('[').second.split("]: ");
  bool has_place = consume_number(place, kAnyRadix, mapping.start) && place.consume_front("(") &&
                   consume_number(place, kAnyRadix, mapping.size) && place.consume_front(") @ ") &&
                   consume_number(place, kAnyRadix, mapping.file_offset);
  auto [protection, path] = file.split(' ');
  std::string build_id;
  if (!has_place || !llvm::tryGetFromHex(place.split('<').second.split('>').first, build_id) ||
      protection.empty())
    return false;
  mapping.path = path.trim();
  mapping.build_id = build_id;
  mapping.is_executable = protection.contains('x');
  sink.on_mapping(mapping);
  return true;
}

//   (PID:TID):(PARENT_PID:PARENT_TID)
std::optional<Task> parse_task(StringRef text) {
  Task task;
  bool is_whole = text.consume_front("(") && consume_number(text, kDecimal, task.process) &&
                  text.consume_front(":") && consume_number(text, kDecimal, task.thread) &&
                  text.consume_front("):(") && consume_number(text, kDecimal, task.parent);
  return is_whole ? std::optional(task) : std::nullopt;
}

} // namespace

//   [COMMAND] [PID[/TID]] [[CPU]] [TIME:] [PERIOD] [EVENT:] [ADDRESS] [SYMBOL] [(FILE)]
SampleHead parse_sample_head(std::string_view text, bool has_stack) {
  Words words = split_words(text);
  const Word *begin = words.begin();
  const Word *end = words.end();
  const Word *time = std::find_if(begin, end, [](const Word &word) { return word.is_time(); });
  const Word *after_time = time != end ? time + 1 : begin;
  const Word *event = std::find_if(after_time, end, [](const Word &w) { return w.is_label(); });

  SampleHead head;
  if (event != end)
    head.event = event->text.drop_back();
  const Word *address =
      has_stack ? end : find_address(event != end ? event + 1 : after_time, end, event != end);
  if (address != end)
    head.address = address->as_address();
  // A command may end in a number. Only with a time between them is the period no rival.
  for (const Word *word = begin; word < std::min({time, event, address}); word++) {
    head.process = word->as_process().value_or(head.process);
    if (time == end && head.process != kUnknownProcess)
      break;
  }
  return head;
}

//   ADDRESS [SYMBOL] [(FILE)]
std::optional<StackFrame> parse_frame(std::string_view line) {
  auto [digits, rest] = StringRef(line).trim().split(' ');
  std::optional<uint64_t> address = as_number<uint64_t>(digits, kHex);
  if (!address)
    return std::nullopt;
  size_t file = rest.rfind("(/");
  bool has_file = file != rest.npos && rest.ends_with(")");
  return StackFrame{*address, has_file ? rest.substr(file + 1).drop_back() : StringRef()};
}

//   0xFROM[(FILE)]/0xTO[(FILE)]/FLAGS ...
size_t parse_branches(std::string_view line, std::vector<Branch> &branches, const char *&damage) {
  const char *begin = line.data();
  const char *end = begin + line.size();
  size_t start = line.size();
  for (const char *at = begin; at != end;) {
    Branch branch;
    const char *target = read_branch_end(at, end, branch.from);
    if (const char *flags = target ? read_branch_end(target, end, branch.to) : nullptr) {
      start = std::min<size_t>(start, at - begin);
      branches.push_back(branch);
      at = flags;
    } else if (target != nullptr || (start != line.size() && *at == '0')) {
      damage = at;
      return std::min<size_t>(start, at - begin);
    }
    at = std::find_if_not(std::find_if(at, end, is_blank), end, is_blank);
  }
  return start;
}

bool parse_side_record(std::string_view record, RecordSink &sink, uint64_t &lost_samples) {
  StringRef text = record;
  if (text.starts_with("MMAP"))
    return parse_mapping(text, sink);
  if (bool is_fork = text.consume_front("FORK"); is_fork || text.consume_front("EXIT")) {
    std::optional<Task> task = parse_task(text);
    if (task)
      is_fork ? sink.on_fork(*task) : sink.on_exit(*task);
    return task.has_value();
  }
  if (text.consume_front("COMM exec: ")) { // NAME:PID/TID
    std::optional<ProcessId> process = Word{text.rsplit(':').second, 0}.as_process();
    if (process)
      sink.on_exec(*process);
    return process.has_value();
  }
  if (text.consume_front("LOST lost "))
    lost_samples += as_number<uint64_t>(text.trim(), kDecimal).value_or(0);
  return true;
}

} // namespace sprof::recording
