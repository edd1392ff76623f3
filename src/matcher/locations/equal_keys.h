// Pairs old items with new ones that have the same key, by sorting.
#pragma once

#include "support/containers/runs.h"

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

namespace sprof::matcher {

/// What to do when several items of one side have a key.
enum class Ties : uint8_t {
  Skip,
  /// Pair them in order, if the other side has as many.
  InOrderIfEven,
  /// Pair them in order, as far as both sides go.
  InOrder,
};

class EqualKeys {
public:
  void clear() { entries_.clear(); }
  /// An item whose key is 0 is left out.
  void add_old(uint64_t key, uint32_t item) { add({key, false, item}); }
  void add_new(uint64_t key, uint32_t item) { add({key, true, item}); }

  /// Calls `join(old item, new item)`. The order of items is that of their numbers.
  template <class Join> void pair(Ties ties, Join join) {
    std::ranges::sort(entries_);
    for_each_run(entries_, &Entry::key, [&](std::span<const Entry> equal) {
      auto old_count = static_cast<size_t>(std::ranges::count(equal, false, &Entry::is_new));
      size_t new_count = equal.size() - old_count;
      if (ties != Ties::InOrder &&
          (old_count != new_count || (ties == Ties::Skip && old_count > 1)))
        return;
      for (size_t i = 0; i < std::min(old_count, new_count); i++)
        join(equal[i].item, equal[old_count + i].item);
    });
  }

private:
  struct Entry {
    uint64_t key;
    bool is_new;
    uint32_t item;

    friend auto operator<=>(const Entry &, const Entry &) = default;
  };

  void add(Entry entry) {
    if (entry.key != 0)
      entries_.push_back(entry);
  }

  std::vector<Entry> entries_;
};

} // namespace sprof::matcher
