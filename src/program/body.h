// One function with all its copies united.
//
// A profile scatters a function over its own record, its contexts and every place where it was
// inlined. A program repeats an inline function in each module. To compare two functions, each is
// first reduced to one list of locations and one list of calls.
#pragma once

#include "profile/counts.h"
#include "sprof/function.h"
#include "support/containers/runs.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <cstdint>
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

inline void sum_repeats(std::vector<Line> &lines) {
  lines.resize(sort_and_sum(
      std::span(lines), [](const Line &line) { return line.location; },
      [](Line &into, const Line &from) { add_to(into.count, from.count); }));
}

template <class CallType> void sum_repeats(std::vector<CallType> &calls) {
  calls.resize(sort_and_sum(
      std::span(calls), [](const CallType &call) { return call.key(); },
      [](CallType &into, const CallType &from) { into.absorb(from); }));
}

/// `CallType` has a location, key() and absorb(), as SampledCall has. Discriminators are base ones.
template <class CallType> struct Body {
  /// Sorted by location, without repeats. Every call has a line.
  std::vector<Line> lines;
  /// Sorted by key(), which starts with the location, without repeats.
  std::vector<CallType> calls;
  Checksums checksums;

  /// Restores the order of all three members, and sums their repeats.
  void sort() {
    sum_repeats(lines);
    sum_repeats(calls);
    checksums.sort();
  }

  /// An empty body belongs to a function that is only declared or called.
  bool empty() const { return lines.empty() && checksums.empty(); }
  uint64_t samples() const { return sum_of(lines); }
  bool has(Location location) const {
    return std::ranges::binary_search(lines, location, {}, &Line::location);
  }
  std::span<const CallType> calls_at(Location location) const {
    return std::ranges::equal_range(calls, location, {}, &CallType::location);
  }
};

} // namespace sprof
