// A list of lines or calls to which copy after copy of a function is added.
//
// Most copies repeat the locations of the first, and their counts are added where those stand. Any
// other items wait unsorted at the end until the list is full. So a function with a million copies
// takes neither memory for each nor a sort for each.
#pragma once

#include "program/body.h"
#include "support/containers/arena.h"

#include <algorithm>
#include <cstdint>
#include <span>

namespace sprof {

/// The items live in the arenas that it is given.
template <class Item> class SummedList {
public:
  /// `more` is sorted, without repeats.
  void add(std::span<const Item> more, Arena &arena) {
    if (size_ == 0) {
      items_ = copy_to(arena, more).data();
      sorted_ = size_ = capacity_ = static_cast<uint32_t>(more.size());
      return;
    }
    uint32_t at = 0;
    for (const Item &item : more) {
      if (at < sorted_ && key_of(items_[at]) < key_of(item))
        at = position_of(item, at);
      if (at < sorted_ && key_of(items_[at]) == key_of(item))
        absorb(items_[at++], item);
      else
        append(item, arena);
    }
  }

  void prefetch() const { __builtin_prefetch(items_); }

  /// Sorted, without repeats.
  std::span<const Item> sum() {
    if (sorted_ != size_)
      sorted_ = size_ = static_cast<uint32_t>(sum_repeats(std::span(items_, size_)));
    return {items_, size_};
  }

  template <class Predicate> void erase_if(Predicate predicate) {
    sum();
    sorted_ = size_ =
        static_cast<uint32_t>(std::remove_if(items_, items_ + size_, predicate) - items_);
  }

private:
  uint32_t position_of(const Item &item, uint32_t from) const {
    auto is_before = [&](const Item &other) { return key_of(other) < key_of(item); };
    return static_cast<uint32_t>(std::partition_point(items_ + from, items_ + sorted_, is_before) -
                                 items_);
  }

  /// The list grows only if summing its repeats frees little. That moves no item to an earlier
  /// position, so add() can go on from where it was.
  void append(const Item &item, Arena &arena) {
    if (size_ == capacity_) {
      sum();
      if (uint32_t wanted = size_ + size_ / 2 + 2; wanted > capacity_) {
        capacity_ = wanted + size_ / 2;
        items_ = copy_to<Item>(arena, {items_, size_}, capacity_ - size_).data();
      }
    }
    items_[size_++] = item;
  }

  Item *items_ = nullptr;
  /// How many at the front are sorted, without repeats.
  uint32_t sorted_ = 0;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

} // namespace sprof
