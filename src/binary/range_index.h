#pragma once

#include "binary/function.h"

#include <algorithm>
#include <span>
#include <vector>

namespace sprof::binary {

/// Finds the value whose range holds an address. Ranges overlap where a linker kept one of several
/// copies of a function. The one that starts lowest then stays, or else the lowest value.
template <class Value> class RangeIndex {
public:
  struct Item {
    AddressRange range;
    Value value;
  };

  RangeIndex() = default;
  explicit RangeIndex(std::vector<Item> items) : items_(std::move(items)) {
    std::ranges::sort(items_, {},
                      [](const Item &item) { return std::pair(start_of(item), item.value); });
    uint64_t covered = 0;
    size_t kept = 0;
    for (Item item : items_) {
      if (item.range.end <= covered)
        continue;
      item.range.start = std::max(item.range.start, covered);
      covered = item.range.end;
      items_[kept++] = item;
    }
    items_.resize(kept);
    items_.shrink_to_fit();
  }

  /// By rising address.
  std::span<const Item> items() const { return items_; }

  const Value *find(uint64_t address) const {
    auto after = std::ranges::upper_bound(items_, address, {}, start_of);
    return after != items_.begin() && after[-1].range.contains(address) ? &after[-1].value
                                                                        : nullptr;
  }

private:
  static uint64_t start_of(const Item &item) { return item.range.start; }

  std::vector<Item> items_;
};

} // namespace sprof::binary
