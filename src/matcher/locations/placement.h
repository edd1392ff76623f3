// Where the locations of one old function are in one new function.
#pragma once

#include "profile/locations.h"

#include <optional>
#include <vector>

namespace sprof::matcher {

/// A location that has no place gets no move. One that is new gets no count, so that the compiler
/// infers it.
struct Placement {
  /// Every location stays, and `moves` is empty.
  bool unchanged = true;
  /// They stay only because no alignment could be trusted. The function was edited.
  bool is_distrusted = false;
  /// Sorted by old location. No two have one destination. A wrapped offset that is not listed
  /// stays.
  std::vector<Move> moves = {};

  std::optional<Location> place_of(Location from) const {
    return unchanged ? from : destination(moves, from);
  }
};

} // namespace sprof::matcher
