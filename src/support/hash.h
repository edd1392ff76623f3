// Hashes for tables in memory. They differ from run to run, so that a file cannot be made to
// collide; nothing that is written may depend on them.
#pragma once

#include "support/wide.h"

#include <cstdint>
#include <string_view>

namespace sprof {

/// Taken from an address, which the loader randomises.
inline uint64_t hash_seed() {
  static const char anchor = 0;
  return reinterpret_cast<uintptr_t>(&anchor) * 0x9E3779B97F4A7C15;
}

inline uint64_t hash_number(uint64_t value) {

  Wide product = static_cast<Wide>(value ^ hash_seed()) * 0xD1342543DE82EF95;
  uint64_t folded = static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
  folded *= 0x9E3779B97F4A7C15;
  return folded ^ (folded >> 32);
}

inline uint64_t hash_combine(uint64_t hash, uint64_t value) {
  return hash_number(hash * 0x2545F4914F6CDD1D + value);
}

uint64_t hash_bytes(std::string_view bytes);

} // namespace sprof
