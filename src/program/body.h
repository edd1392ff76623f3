// One function with all its copies united.
//
// A profile scatters a function over its own record, its contexts and every place where it was
// inlined. A program repeats an inline function in each module. To compare two functions, each is
// first reduced to one list of locations and one list of calls.
#pragma once

#include "profile/counts.h"
#include "sprof/function.h"
#include "support/containers/arena.h"
#include "support/containers/runs.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace sprof {

/// The probe checksums of a function's copies. There are several if different bodies share a name,
/// and none in a line profile.
class Checksums {
public:
  /// 0 is no checksum. Call sort() after the last.
  void add(uint64_t checksum) {
    if (checksum != 0 && (values_.empty() || values_.back() != checksum))
      values_.push_back(checksum);
  }
  void sort() { sort_unique(values_); }

  std::span<const uint64_t> all() const { return {values_.data(), values_.size()}; }
  bool empty() const { return values_.empty(); }
  bool contains(uint64_t checksum) const { return std::ranges::binary_search(values_, checksum); }
  bool are_several() const { return values_.size() > 1; }
  /// Empty if there are none or several.
  std::optional<uint64_t> only() const {
    return values_.size() == 1 ? std::optional(values_.front()) : std::nullopt;
  }

private:
  llvm::SmallVector<uint64_t, 1> values_;
};

/// A call in a profile: a call target or an inlinee. `Id` numbers that profile's names.
template <class Id> struct SampledCall {
  Location location;
  Id callee = {};
  uint64_t count = 0;
  /// The part of `count` that was not inlined, and so reached the callee's own record.
  uint64_t outlined = 0;

  bool was_inlined() const { return count > outlined; }
  std::pair<Location, Id> key() const { return {location, callee}; }
  void absorb(const SampledCall &other) {
    add_to(count, other.count);
    add_to(outlined, other.outlined);
  }
};

inline Location key_of(const Line &line) { return line.location; }
inline void absorb(Line &into, const Line &from) { add_to(into.count, from.count); }
template <class CallType> auto key_of(const CallType &call) { return call.key(); }
template <class CallType> void absorb(CallType &into, const CallType &from) { into.absorb(from); }

/// Sorts lines or calls and sums their repeats. Returns how many are left, at the front.
template <class Item> size_t sum_repeats(std::span<Item> items) {
  return sort_and_sum(
      items, [](const Item &item) { return key_of(item); },
      [](Item &into, const Item &from) { absorb(into, from); });
}

/// The copy has room for `spare` more items after it.
template <class Item>
std::span<Item> copy_to(Arena &arena, std::span<const Item> items, size_t spare = 0) {
  std::span copy(reinterpret_cast<Item *>(arena.allocate((items.size() + spare) * sizeof(Item))),
                 items.size());
  std::ranges::uninitialized_copy(items, copy);
  return copy;
}

/// A view of lines and calls that live elsewhere. `CallType` has a location, key() and absorb(), as
/// SampledCall has. Discriminators are base ones.
template <class CallType> class Body {
public:
  Body() = default;
  Body(std::span<const Line> own_lines, std::span<const CallType> own_calls,
       Checksums own_checksums)
      : lines(own_lines), calls(own_calls), checksums(std::move(own_checksums)),
        samples_(sum_of(lines)) {}

  /// Makes it a view of copies in `arena`.
  void move_to(Arena &arena) {
    lines = copy_to(arena, lines);
    calls = copy_to(arena, calls);
  }

  /// Starts fetching the lines and calls, or all that a small body has.
  void prefetch() const {
    __builtin_prefetch(lines.data());
    __builtin_prefetch(lines.data() + lines.size());
    __builtin_prefetch(calls.data() + calls.size());
  }

  /// An empty body belongs to a function that is only declared or called.
  bool empty() const { return lines.empty() && checksums.empty(); }
  uint64_t samples() const { return samples_; }
  bool has(Location location) const {
    return std::ranges::binary_search(lines, location, {}, &Line::location);
  }
  std::span<const CallType> calls_at(Location location) const {
    return std::ranges::equal_range(calls, location, {}, &CallType::location);
  }

  /// Sorted by location, without repeats. Every call has a line.
  std::span<const Line> lines;
  /// Sorted by key(), which starts with the location, without repeats.
  std::span<const CallType> calls;
  Checksums checksums;

private:
  uint64_t samples_ = 0;
};

/// The parts of a body, in any order and with repeats.
template <class CallType> struct BodyDraft {
  std::vector<Line> lines;
  std::vector<CallType> calls;
  Checksums checksums;

  void clear() {
    lines.clear();
    calls.clear();
    checksums = {};
  }
  /// Leaves the checksums out.
  void add(const Body<CallType> &body) {
    lines.insert(lines.end(), body.lines.begin(), body.lines.end());
    calls.insert(calls.end(), body.calls.begin(), body.calls.end());
  }
  /// Puts all three members in order, and sums their repeats.
  void sort() {
    lines.resize(sum_repeats(std::span(lines)));
    calls.resize(sum_repeats(std::span(calls)));
    checksums.sort();
  }
  /// Requires that order. It is valid until the draft is changed, even if that is moved.
  Body<CallType> body() const { return {lines, calls, checksums}; }
};

} // namespace sprof
