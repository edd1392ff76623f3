// A hash that is the same in every run and release, for values that are stored. Tables in memory
// use hash.h.
#pragma once

#include <cstdint>
#include <string_view>

namespace sprof {

/// XXH3 with 64 bits and no seed.
uint64_t stable_hash(std::string_view bytes);

/// Mixes `value` into `hash`, with the finaliser of SplitMix64.
constexpr uint64_t stable_combine(uint64_t hash, uint64_t value) {
  uint64_t mixed = (hash ^ value) + 0x9E3779B97F4A7C15 * (hash | 1);
  mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
  mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
  return mixed ^ mixed >> 31;
}

} // namespace sprof
