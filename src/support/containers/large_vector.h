// Vectors of many megabytes that are filled. Huge pages spare them most page faults, and spare
// reads at random places most misses of the TLB.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <vector>

namespace sprof {

/// Asks for huge pages wherever whole ones fit into these bytes, which are not yet written. With
/// several threads it also has them made, which takes longer than filling them.
void prepare_to_fill(void *start, size_t size, unsigned threads);

template <class T> struct HugePageAllocator {
  using value_type = T;
  // NOLINTNEXTLINE(readability-identifier-naming): the standard library looks for it.
  using is_always_equal = std::true_type;

  HugePageAllocator() = default;
  /// For a vector that is given its full size at once.
  explicit HugePageAllocator(unsigned own_threads) : threads(own_threads) {}
  template <class Other>
  HugePageAllocator(const HugePageAllocator<Other> &other) : threads(other.threads) {}

  T *allocate(size_t count) {
    T *items = std::allocator<T>().allocate(count);
    prepare_to_fill(static_cast<void *>(items), count * sizeof(T), threads);
    return items;
  }
  void deallocate(T *items, size_t count) { std::allocator<T>().deallocate(items, count); }

  friend bool operator==(HugePageAllocator, HugePageAllocator) { return true; }

  unsigned threads = 1;
};

template <class T> using LargeVector = std::vector<T, HugePageAllocator<T>>;

/// An empty vector with room for `count` items, whose pages are made on all `threads`.
template <class T> LargeVector<T> room_for(size_t count, unsigned threads) {
  LargeVector<T> items{HugePageAllocator<T>(threads)};
  items.reserve(count);
  return items;
}

} // namespace sprof
