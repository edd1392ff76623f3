#pragma once

#include "recording/perf/records.h"
#include "support/io/cursor.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace sprof::recording {

/// The events of a perf.data. Each has its own layout of samples, so this also decodes those.
/// A `body` is a record without its header.
class EventTable {
public:
  /// `attr` is a perf_event_attr of any version, and `ids` has 8 bytes for each id.
  void add(std::string_view attr, std::string_view ids);
  /// Takes the events' names from the section that describes them.
  void read_names(Cursor &section);

  bool empty() const { return events_.empty(); }
  std::vector<std::string> names() const;
  /// Whether an event records only some kinds of branch. Its samples are given without them.
  bool has_filtered_branches() const;

  /// When one of the kernel's records was made, or 0 if it does not say.
  uint64_t time_of(uint32_t type, std::string_view body) const;

  /// None if the sample is of no known event, or if `fault` is set. Its views last until the next
  /// call. Requires !empty().
  std::optional<Sample> decode_sample(std::string_view body, Fault &fault);

private:
  struct Event {
    std::string name;
    uint64_t fields = 0;
    uint64_t read_format = 0;
    uint64_t branch_types = 0;
    bool labels_all_records = false;

    bool filters_branches() const;
  };

  std::optional<uint32_t> event_of(uint32_t type, std::string_view body) const;
  void read_callers(Cursor &in);
  void read_branches(Cursor &in, const Event &event);

  std::vector<Event> events_;
  std::vector<std::string> given_names_;
  std::unordered_map<uint64_t, uint32_t> event_by_id_;
  std::vector<StackFrame> stack_;
  std::vector<Branch> branches_;
};

} // namespace sprof::recording
