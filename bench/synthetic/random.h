#pragma once

#include <cstdint>
#include <iterator>

namespace sprof::bench {

/// SplitMix64. The standard distributions differ between libraries; a seed must mean one profile.
class Random {
public:
  explicit Random(uint64_t seed) : state_(seed) {}

  /// An independent stream, which does not advance this one.
  Random stream(uint64_t key) const { return Random(Random(state_ ^ Random(key).next()).next()); }

  uint64_t next() {
    uint64_t value = state_ += 0x9E3779B97F4A7C15;
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27) * 0x94D049BB133111EB;
    return value ^ value >> 31;
  }

  uint32_t below(uint32_t limit) { return static_cast<uint32_t>((next() >> 32) * limit >> 32); }
  bool percent(uint32_t chance) { return below(100) < chance; }

  /// As below(), but small values are far more common than large ones.
  uint32_t skewed_below(uint32_t limit) { return below(below(below(limit) + 1) + 1); }

  /// How many times in a row `chance` comes up.
  uint32_t streak(uint32_t chance) {
    uint32_t length = 0;
    while (percent(chance))
      length++;
    return length;
  }

  template <class Range> const auto &pick(const Range &range) {
    return range[below(static_cast<uint32_t>(std::size(range)))];
  }

private:
  uint64_t state_;
};

} // namespace sprof::bench
