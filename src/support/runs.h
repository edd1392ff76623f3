#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace sprof {

/// Calls `visit(span)` for each stretch of neighbouring `items` whose `key(item)` is equal.
template <class Items, class Key, class Visit>
void for_each_run(const Items &items, Key &&key, Visit &&visit) {
  std::span all(items);
  for (size_t begin = 0, end = 0; begin < all.size(); begin = end) {
    while (end < all.size() && std::invoke(key, all[end]) == std::invoke(key, all[begin]))
      end++;
    visit(all.subspan(begin, end - begin));
  }
}

/// Sorts `items` and keeps one of each run.
template <class T> void sort_unique(std::vector<T> &items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

} // namespace sprof
