// The part of a node's counts that one copy of it gets. It is the same at every location, except in
// the record of a split function, where what only some successors have is divided among those.
#pragma once

#include "profile/locations.h"
#include "profile/portion.h"

#include <span>

namespace sprof {

struct NodePortion {
  Portion common = {};
  /// Sorted. They replace `common` at their locations.
  std::span<const LocationShare> shares = {};

  Portion of_count_at(Location location) const { return at(location, &LocationShare::of_count); }
  Portion of_calls_at(Location location) const { return at(location, &LocationShare::of_calls); }

private:
  Portion at(Location location, double LocationShare::*kind) const {
    auto found = std::ranges::equal_range(shares, base_of(location), {}, &LocationShare::location);
    return found.empty() ? common : Portion{0, found.front().*kind};
  }
};

} // namespace sprof
