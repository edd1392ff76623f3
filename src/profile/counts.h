// Arithmetic on counts, which stop at 2^64-1.
#pragma once

#include "sprof/function.h"
#include "support/wide.h"

#include <algorithm>
#include <limits>
#include <span>

namespace sprof {

/// `value`, or the largest count if it does not fit.
inline uint64_t saturated(Wide value) {
  return static_cast<uint64_t>(std::min<Wide>(value, std::numeric_limits<uint64_t>::max()));
}

inline void add_to(uint64_t &sum, uint64_t count) { sum = saturating_add(sum, count); }

/// a - b, or 0 if that would be negative.
inline uint64_t floored_difference(uint64_t a, uint64_t b) { return a - std::min(a, b); }

inline uint64_t sum_of(std::span<const Line> lines) {
  uint64_t sum = 0;
  for (const Line &line : lines)
    add_to(sum, line.count);
  return sum;
}

/// The nodes, lines, targets and vtables of `function`, as a measure of its size.
inline size_t count_items(Function function) {
  return function.node_count() + function.all_lines().size() + function.all_targets().size() +
         function.all_vtables().size();
}

} // namespace sprof
