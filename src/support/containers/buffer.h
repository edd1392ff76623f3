#pragma once

#include "support/containers/pages.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace sprof {

/// A vector of plain values for hot loops: room is claimed once and filled through a pointer, new
/// elements are not initialised, and large ones live in huge pages.
template <class T> class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  Buffer() = default;
  explicit Buffer(size_t size) { resize(size); }
  Buffer(Buffer &&other) noexcept { *this = std::move(other); }
  Buffer &operator=(Buffer &&other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    std::swap(small_, other.small_);
    std::swap(large_, other.large_);
    return *this;
  }
  ~Buffer() = default;

  T *data() const { return data_; }
  T *begin() const { return data_; }
  T *end() const { return data_ + size_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T &operator[](size_t index) const { return data_[index]; }
  T &back() const { return data_[size_ - 1]; }

  /// Makes room for `count` more elements and returns end(). Follow with set_end() or grow_by().
  T *claim(size_t count) {
    if (count > capacity_ - size_) [[unlikely]]
      grow(size_ + count);
    return end();
  }
  void set_end(const T *end) { size_ = static_cast<size_t>(end - data_); }

  void grow_by(size_t claimed) { size_ += claimed; }

  void clear() { size_ = 0; }
  void resize(size_t size) {
    if (size > capacity_)
      grow(size);
    size_ = size;
  }
  void assign(size_t size, T value) {
    clear();
    resize(size);
    std::fill_n(data_, size, value);
  }
  void push_back(T value) {
    *claim(1) = value;
    size_++;
  }
  void append(std::span<const T> values) {
    set_end(std::copy(values.begin(), values.end(), claim(values.size())));
  }

private:
  static constexpr size_t kMinCapacity = 16;

  [[gnu::noinline]] void grow(size_t needed) {
    size_t bytes = std::max({needed, capacity_ * 2, kMinCapacity}) * sizeof(T);
    std::unique_ptr<char[]> small;
    if (bytes < kMinBytesForHugePages) {
      small = std::make_unique_for_overwrite<char[]>(bytes);
    } else {
      large_.grow(bytes);
      large_.will_fill();
    }
    auto *data = reinterpret_cast<T *>(small ? small.get() : large_.data());
    // Pages keep their contents as they grow.
    if (small_)
      std::copy(begin(), end(), data);
    small_ = std::move(small);
    data_ = data;
    capacity_ = bytes / sizeof(T);
  }

  T *data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
  // At most one of these two owns the elements.
  std::unique_ptr<char[]> small_;
  Pages large_;
};

} // namespace sprof
