#pragma once

#include "support/containers/large_vector.h"

#include <cstddef>
#include <numeric>
#include <span>

namespace sprof {

/// Items sorted into numbered groups by counting, each group in the order given.
template <class Item> class Groups {
public:
  Groups() = default;
  /// `list(place)` calls `place(group, item)` for every item. It is run twice.
  template <class List> Groups(size_t count, List &&list, Item blank = {}) : starts_(count + 2) {
    // Counting two entries ahead leaves each group's start one entry ahead after the sum.
    list([&](size_t group, const Item &) { starts_[group + 2]++; });
    std::inclusive_scan(starts_.begin(), starts_.end(), starts_.begin());
    items_.resize(starts_.back(), blank);
    // Filling a group moves its entry from its start to its end, which is the next one's start.
    list([&](size_t group, const Item &item) { items_[starts_[group + 1]++] = item; });
  }

  std::span<const Item> operator[](size_t group) const {
    return std::span(items_).subspan(starts_[group], starts_[group + 1] - starts_[group]);
  }

private:
  LargeVector<size_t> starts_;
  LargeVector<Item> items_;
};

} // namespace sprof
