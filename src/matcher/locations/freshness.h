// Tells whether a function whose locations stay in place really fits the new code.
//
// locate() also leaves a function alone if it cannot compare it, or finds no better place for its
// counts. Neither is fresh:
//
//     old:  1: fill()  3: fill()  6: drain()  8: drain()      This is the sum of two builds. No
//     new:             3: fill()              8: drain()      alignment can take it apart.
#pragma once

#include "matcher/locations/locate.h"

namespace sprof::matcher {

enum class Freshness : uint8_t {
  Fresh,
  /// Its locations were moved.
  Repaired,
  /// One side has nothing to compare: no body, no checksum, or only wrapped offsets. Or an
  /// incomplete new body leaves open whether the profile has too many calls.
  Unchecked,
  /// The new name has several bodies, and the old one is none of them. Nothing says which to repair
  /// it for.
  FitsNoBody,
  /// It has sampled calls where the new code has none, but the rest fits where it is.
  MisplacedCalls,
  /// It was edited, and no alignment gives counts that fit its edges.
  Unaligned,
};

/// `placement` is the result of locate() for `comparison`, whose new function is `new_id`.
Freshness freshness_of(const BodyComparison &comparison, NewId new_id, const Placement &placement);

} // namespace sprof::matcher
