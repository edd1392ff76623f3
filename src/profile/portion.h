// Dividing counts among several functions without losing one to rounding.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace sprof {

/// Shares that add up to this are the whole, give or take rounding.
inline constexpr double kWholeShare = 1 - 1e-9;

/// A stretch of the interval from 0 to 1. The parts of a count under adjoining portions add up to
/// it.
struct Portion {
  double from = 0;
  double to = 1;

  /// Both ends are rounded, and not the difference, so adjoining portions agree where they meet.
  uint64_t of(uint64_t count) const { return part_below(to, count) - part_below(from, count); }

  /// The first `share` of this stretch.
  Portion first(double share) const {
    return share >= 1 ? *this : Portion{from, from + (to - from) * share};
  }
  /// What first() leaves.
  Portion after(double share) const { return {first(share).to, to}; }
  double size() const { return to - from; }
  bool empty() const { return to <= from; }

private:
  static uint64_t part_below(double share, uint64_t count) {
    if (share <= 0)
      return 0;
    // A double cannot hold every count, so the whole is not left to multiplication.
    if (share >= 1)
      return count;
    return std::min(count, static_cast<uint64_t>(std::round(share * static_cast<double>(count))));
  }
};

} // namespace sprof
