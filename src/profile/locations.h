// What a location means to the code that moves samples from one location to another.
#pragma once

#include "sprof/function.h"
#include "sprof/matcher.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

namespace sprof {

/// A flow-sensitive discriminator has the front end's in its low byte. Text does not say whether it
/// is flow-sensitive, so the bits above are set aside in every profile, and move with their base.
inline constexpr uint32_t kBaseDiscriminatorMask = 0xff;

constexpr Location base_of(Location location) {
  return {location.line, location.discriminator & kBaseDiscriminatorMask};
}

/// Compilers keep the low 16 bits of a line offset or a probe's index.
inline constexpr uint32_t kMaxOffset = 0xffff;
/// So a negative line offset appears as one of those from here to kMaxOffset.
inline constexpr uint32_t kFirstWrappedOffset = 0x8000;

/// Whether a line offset has wrapped around: the code has line 0, or lies above the function's
/// first line. Such an offset says nothing about order. A probe's index never wraps.
constexpr bool is_wrapped_offset(Location location, bool probes) {
  return !probes && location.line >= kFirstWrappedOffset && location.line <= kMaxOffset;
}

/// The sorted `lines` up to the first whose offset has wrapped.
inline std::span<const Line> before_wrapped(std::span<const Line> lines, bool probes) {
  return {lines.begin(), std::ranges::partition_point(lines, [&](const Line &line) {
            return probes || line.location.line < kFirstWrappedOffset;
          })};
}

/// Where `from` goes, according to sorted `moves`.
inline std::optional<Location> destination(std::span<const Move> moves, Location from) {
  auto found = std::ranges::lower_bound(moves, from, {}, &Move::from);
  return found != moves.end() && found->from == from ? std::optional(found->to) : std::nullopt;
}

} // namespace sprof
