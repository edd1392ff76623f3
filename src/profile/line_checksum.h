// A line profile has no checksums of its own, so a described node takes one from its description:
//
//     16 bits   kLineChecksumTag, plus the kind of code     48 bits   a hash of the description
//
// It is never 0, which marks a node that is not described. Nor is it that of a function's probes,
// whose top four bits LLVM leaves 0.
#pragma once

#include "support/stable_hash.h"

#include <cstdint>
#include <string_view>

namespace sprof {

inline constexpr uint64_t kLineChecksumTag = 0x5350;
inline constexpr unsigned kLineHashBits = 48;
/// Of a description's first byte, after a shift by one.
inline constexpr unsigned kCodeKindMask = 7;

inline uint64_t line_checksum_of(std::string_view description) {
  uint64_t kind =
      description.empty() ? 0 : static_cast<uint8_t>(description[0]) >> 1 & kCodeKindMask;
  return (kLineChecksumTag + kind) << kLineHashBits |
         (stable_hash(description) & ((uint64_t{1} << kLineHashBits) - 1));
}

/// Equal for two checksums that show different code if they differ. That of IR and that of machine
/// code differ even for one build.
inline uint64_t kind_of_checksum(uint64_t checksum) {
  uint64_t tag = checksum >> kLineHashBits;
  return (tag & ~uint64_t{kCodeKindMask}) == kLineChecksumTag ? tag : 0;
}

} // namespace sprof
