// Counts how much of an old body a placement finds again in the new one.
#pragma once

#include "matcher/locations/locate.h"

namespace sprof::matcher {

/// Wrapped offsets are left out, and so is a prologue that the new body lacks.
struct Overlap {
  /// The locations of each body, and the old ones whose place is among the new ones.
  size_t old_lines = 0;
  size_t new_lines = 0;
  size_t lines = 0;
  /// The old locations with a sampled call of a paired function other than the one being compared,
  /// and those of them whose place makes such a call too.
  size_t old_calls = 0;
  size_t calls = 0;
};

Overlap overlap_of(const BodyComparison &comparison, const Placement &placement);

} // namespace sprof::matcher
