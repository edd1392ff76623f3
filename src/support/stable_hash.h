// A hash that is the same in every run and release, for values that are stored. Tables in memory
// use hash.h.
#pragma once

#include <cstdint>
#include <string_view>

namespace sprof {

/// XXH3 with 64 bits and no seed.
uint64_t stable_hash(std::string_view bytes);

} // namespace sprof
