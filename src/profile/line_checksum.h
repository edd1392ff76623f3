#pragma once

#include "support/stable_hash.h"

#include <cstdint>
#include <string_view>

namespace sprof {

/// A line profile has no checksums of its own, so a described node takes one from its description.
/// It is never 0, which marks a node that is not described.
inline uint64_t line_checksum_of(std::string_view description) {
  return stable_hash(description) | 1;
}

} // namespace sprof
