// The matcher compares an old side, the profile, with a new side, the program. Each side numbers
// its own names. The two kinds of number are distinct types, and a table accepts only its own kind.
#pragma once

#include "support/containers/large_vector.h"

#include <cstddef>
#include <cstdint>
#include <ranges>
#include <utility>

namespace sprof::matcher {

/// A name in the old profile. It has the same number as that profile's NameId. The ids after those
/// are for further versions of a function.
enum class OldId : uint32_t {};
/// A name in the new program.
enum class NewId : uint32_t {};

enum class Side : uint8_t { Old, New };

constexpr Side side_of(OldId) { return Side::Old; }
constexpr Side side_of(NewId) { return Side::New; }

/// A vector that is indexed by one type of id.
template <class Id, class T> class IdVector {
public:
  IdVector() = default;
  explicit IdVector(size_t size) : items_(size) {}
  IdVector(size_t size, const T &value) : items_(size, value) {}
  explicit IdVector(LargeVector<T> items) : items_(std::move(items)) {}

  decltype(auto) operator[](Id id) { return items_[static_cast<uint32_t>(id)]; }
  decltype(auto) operator[](Id id) const { return items_[static_cast<uint32_t>(id)]; }

  size_t size() const { return items_.size(); }
  /// All the ids that it has now, in order.
  auto ids() const {
    return std::views::iota(uint32_t{0}, static_cast<uint32_t>(size())) |
           std::views::transform([](uint32_t number) { return Id{number}; });
  }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

  Id add(T item) {
    items_.push_back(std::move(item));
    return Id{static_cast<uint32_t>(size() - 1)};
  }
  void resize(size_t size) { items_.resize(size); }
  void reserve(size_t size) { items_.reserve(size); }

private:
  LargeVector<T> items_;
};

} // namespace sprof::matcher
