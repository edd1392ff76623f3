// A sample is these 8-byte fields, each only if its event asks for it:
//
//   identifier, ip, pid and tid, time, addr, id, stream id, cpu, period
//   counter values     as read_format says
//   call stack         count, count x address
//   raw data           size u32, bytes
//   branch records     count, [hardware index], count x { from, to, flags }
//   others, which are not read
//
// The kernel's other records end in: pid and tid, time, id, stream id, cpu, identifier.
#include "recording/perf/event_table.h"

#include "recording/perf/data_layout.h"

#include <algorithm>
#include <bit>

namespace sprof::recording {
namespace {

using namespace layout;

constexpr size_t kWord = sizeof(uint64_t);

/// The start of perf_event_attr. Fields that an old version lacks count as 0.
struct Attr {
  uint32_t type;
  uint32_t size;
  uint64_t config;
  uint64_t period;
  uint64_t sample_type;
  uint64_t read_format;
  uint64_t flags;
  uint64_t unused[3];
  uint64_t branch_sample_type;
};

/// For a recording that was cut before its names.
std::string generic_name(const Attr &attr) {
  constexpr uint32_t kHardware = 0;
  constexpr uint32_t kSoftware = 1;
  // On a processor with two kinds of core, the high half of a hardware event says which.
  auto number = static_cast<uint32_t>(attr.config);
  if (attr.type == kHardware && number <= 1)
    return number == 0 ? "cycles" : "instructions";
  if (attr.type == kSoftware && number <= 1)
    return number == 0 ? "cpu-clock" : "task-clock";
  return "type-" + std::to_string(attr.type) + "-config-" + std::to_string(attr.config);
}

size_t bytes_of(uint64_t fields) { return kWord * static_cast<size_t>(std::popcount(fields)); }

/// These two give 0 for a word that is outside `body`.
uint64_t word_after(std::string_view body, size_t skipped) {
  return skipped + kWord <= body.size() ? load<uint64_t>(body.data() + skipped) : 0;
}
uint64_t word_before(std::string_view body, size_t skipped) {
  return skipped + kWord <= body.size() ? word_after(body, body.size() - skipped - kWord) : 0;
}

/// The bytes of `count` items.
std::string_view take_array(Cursor &in, uint64_t count, size_t item_bytes, const char *expected) {
  return in.take(std::min<uint64_t>(count, kMaxRecordBytes) * item_bytes, expected);
}

void skip_counter_values(Cursor &in, uint64_t format) {
  constexpr const char *kExpected = "a sample's counter values";
  uint64_t counters = (format & kReadsGroup) != 0 ? in.u64(kExpected) : 1;
  in.take(bytes_of(format & (kReadsTimeEnabled | kReadsTimeRunning)), kExpected);
  take_array(in, counters, kWord + bytes_of(format & (kReadsId | kReadsLost)), kExpected);
}

} // namespace

bool EventTable::Event::filters_branches() const {
  return (fields & kHasBranchStack) != 0 && (branch_types & kAnyBranch) == 0 &&
         (branch_types & kBranchFilters) != 0;
}

void EventTable::add(std::string_view attr_bytes, std::string_view ids) {
  Attr attr = {};
  attr_bytes.copy(reinterpret_cast<char *>(&attr), sizeof attr);
  for (size_t at = 0; at + kWord <= ids.size(); at += kWord)
    event_by_id_[word_after(ids, at)] = static_cast<uint32_t>(events_.size());
  events_.push_back({generic_name(attr), attr.sample_type, attr.read_format,
                     attr.branch_sample_type, (attr.flags & kSampleIdAll) != 0});
}

//   count u32, attr size u32
//   count x { attr, id count u32, name size u32, name padded with NUL, id count x id u64 }
void EventTable::read_names(Cursor &section) {
  constexpr const char *kExpected = "the description of an event";
  uint32_t count = section.count_u32(2 * sizeof(uint32_t), kExpected);
  uint32_t attr_bytes = section.u32(kExpected);
  given_names_.clear();
  for (uint32_t i = 0; i < count && !section.failed(); i++) {
    section.take(attr_bytes, kExpected);
    uint64_t ids = section.u32(kExpected);
    std::string_view name = section.take(section.u32(kExpected), kExpected);
    section.take(ids * kWord, kExpected);
    given_names_.emplace_back(name.substr(0, name.find('\0')));
  }
}

std::vector<std::string> EventTable::names() const {
  std::vector<std::string> names;
  for (size_t i = 0; i < events_.size(); i++) {
    bool is_named = i < given_names_.size() && !given_names_[i].empty();
    names.push_back(is_named ? given_names_[i] : events_[i].name);
  }
  return names;
}

bool EventTable::has_filtered_branches() const {
  return std::ranges::any_of(events_, &Event::filters_branches);
}

std::optional<uint32_t> EventTable::event_of(uint32_t type, std::string_view body) const {
  if (events_.size() == 1)
    return 0;
  // perf makes sure that all events have their id in the same place.
  uint64_t fields = events_.front().fields;
  uint64_t id = 0;
  if ((fields & kHasIdentifier) != 0)
    id = type == kSample ? word_after(body, 0) : word_before(body, 0);
  else if ((fields & kHasId) != 0 && type == kSample)
    id = word_after(body, bytes_of(fields & (kHasIp | kHasTid | kHasTime | kHasAddr)));
  else if ((fields & kHasId) != 0)
    id = word_before(body, bytes_of(fields & (kHasStreamId | kHasCpu)));
  // The records that perf makes up, for processes that were running already, have no id.
  if (id == 0)
    return 0;
  auto found = event_by_id_.find(id);
  return found != event_by_id_.end() ? std::optional(found->second) : std::nullopt;
}

uint64_t EventTable::time_of(uint32_t type, std::string_view body) const {
  if (events_.empty())
    return 0;
  const Event &event = events_[event_of(type, body).value_or(0)];
  if ((event.fields & kHasTime) == 0 || !event.labels_all_records)
    return 0;
  if (type == kSample)
    return word_after(body, bytes_of(event.fields & (kHasIdentifier | kHasIp | kHasTid)));
  return word_before(body,
                     bytes_of(event.fields & (kHasId | kHasStreamId | kHasCpu | kHasIdentifier)));
}

std::optional<Sample> EventTable::decode_sample(std::string_view body, Fault &fault) {
  std::optional<uint32_t> index = event_of(kSample, body);
  if (!index)
    return std::nullopt;
  const Event &event = events_[*index];
  auto has = [&](uint64_t field) { return (event.fields & field) != 0; };

  Cursor in(body, fault);
  Sample sample{.event = *index, .is_process_certain = has(kHasTid)};
  in.take(bytes_of(event.fields & kHasIdentifier), "a sample's id");
  if (has(kHasIp))
    sample.place.address = in.u64("a sample's address");
  if (has(kHasTid))
    sample.process = static_cast<ProcessId>(in.u64("a sample's process"));
  constexpr uint64_t kUnused = kHasTime | kHasAddr | kHasId | kHasStreamId | kHasCpu | kHasPeriod;
  in.take(bytes_of(event.fields & kUnused), "the fields that a sample's event asks for");
  if (has(kHasRead))
    skip_counter_values(in, event.read_format);
  if (has(kHasCallchain)) {
    read_callers(in);
    // The first entry is the sample's own address.
    sample.callers = std::span(stack_).subspan(stack_.empty() ? 0 : 1);
  }
  if (has(kHasBranchStack) && !event.filters_branches()) {
    if (has(kHasRaw))
      in.take(in.u32("a sample's raw data"), "a sample's raw data");
    read_branches(in, event);
    sample.branches = branches_;
  }
  return in.failed() ? std::nullopt : std::optional(sample);
}

void EventTable::read_callers(Cursor &in) {
  constexpr const char *kExpected = "a sample's call stack";
  std::string_view entries = take_array(in, in.u64(kExpected), kWord, kExpected);
  stack_.clear();
  for (size_t at = 0; at < entries.size(); at += kWord)
    if (uint64_t address = word_after(entries, at); address < kFirstContextMarker)
      stack_.push_back({address});
}

void EventTable::read_branches(Cursor &in, const Event &event) {
  constexpr const char *kExpected = "a sample's branch records";
  constexpr size_t kEntryBytes = 3 * kWord;
  uint64_t count = in.u64(kExpected);
  in.take(bytes_of(event.branch_types & kHasHardwareIndex), kExpected);
  std::string_view entries = take_array(in, count, kEntryBytes, kExpected);
  branches_.resize(entries.size() / kEntryBytes);
  for (size_t i = 0; i < branches_.size(); i++)
    branches_[i] = load<Branch>(entries.data() + i * kEntryBytes);
}

} // namespace sprof::recording
