// perf copies each processor's buffer to the file in turn, so a sample may come before the mapping
// that it falls in. After each turn through all buffers it marks the end of a round. A record is
// never older than anything from two rounds before it, so holding two rounds restores the order.
#pragma once

#include "recording/perf/data_layout.h"
#include "sprof/result.h"
#include "support/bytes.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

namespace sprof::recording {

class TimeOrder {
public:
  /// Copies `record`, which is at `offset` in the file.
  void add(std::string_view record, uint64_t time, uint64_t offset) {
    auto type = load<layout::RecordHeader>(record.data()).type;
    waiting_.push_back({time, offset, static_cast<uint32_t>(rounds_[current_].size()), current_,
                        type == layout::kSample});
    rounds_[current_].put(record);
    latest_ = std::max(latest_, time);
  }

  /// The bytes that were added since the last round ended.
  size_t round_bytes() const { return rounds_[current_].size(); }

  /// Calls `deliver(record, offset)` for the records that no later one can precede. Samples keep
  /// their order with other records, but not with each other. Two calls deliver everything.
  template <class Deliver> Result<void> end_round(Deliver &&deliver) {
    if (!std::ranges::all_of(waiting_, &Entry::is_sample))
      std::ranges::sort(waiting_, {}, [&](const Entry &entry) {
        return std::tuple(entry.time, entry.round == current_, entry.start);
      });
    size_t kept = 0;
    for (const Entry &entry : waiting_) {
      if (entry.time > latest_of_last_round_) {
        waiting_[kept++] = entry;
        continue;
      }
      const char *record = rounds_[entry.round].data() + entry.start;
      SPROF_CHECK(deliver({record, load<layout::RecordHeader>(record).size}, entry.offset));
    }
    waiting_.resize(kept);
    latest_of_last_round_ = latest_;
    current_ ^= 1;
    rounds_[current_].clear();
    return {};
  }

private:
  struct Entry {
    uint64_t time;
    uint64_t offset;
    uint32_t start; ///< In rounds_[round].
    uint8_t round;
    bool is_sample;
  };

  Bytes rounds_[2];
  uint8_t current_ = 0;
  std::vector<Entry> waiting_;
  uint64_t latest_ = 0;
  uint64_t latest_of_last_round_ = 0;
};

} // namespace sprof::recording
