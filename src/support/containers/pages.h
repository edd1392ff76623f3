// Memory straight from the system. A page fault costs more than decoding a page of records, so
// large blocks that will be filled ask for huge pages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace sprof {

inline constexpr size_t kHugePage = size_t{2} << 20;
/// A block of this size is rounded up to a huge page, of which it then wastes at most half.
inline constexpr size_t kMinBytesForHugePages = kHugePage / 2;
inline constexpr size_t kCacheLineBytes = 64;

/// Starts fetching bytes that may not all exist.
inline void prefetch_bytes(const void *start, size_t size) {
  for (size_t at = 0; at < size; at += kCacheLineBytes)
    __builtin_prefetch(reinterpret_cast<const void *>(reinterpret_cast<uintptr_t>(start) + at));
}

/// Zeroed memory that takes up room only where it is touched.
class Pages {
public:
  Pages() = default;
  /// Throws std::bad_alloc.
  explicit Pages(size_t size);
  Pages(Pages &&other) noexcept { *this = std::move(other); }
  Pages &operator=(Pages &&other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Pages();

  char *data() const { return data_; }
  /// At least what was asked for.
  size_t size() const { return size_; }

  /// Keeps the contents without copying them, but may move them. Throws std::bad_alloc.
  void grow(size_t size);

  /// Says that all of it is about to be written.
  void will_fill() const;
  /// The same for a part, whose pages then arrive in one step instead of a fault each.
  static void will_fill(std::span<char> part);

private:
  char *data_ = nullptr;
  size_t size_ = 0;
};

} // namespace sprof
