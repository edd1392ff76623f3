#pragma once

#include "matcher/graph/call_graph.h"
#include "profile/counts.h"

#include <cstdint>

namespace sprof::matcher {

/// A number of calls, and how many of them were not inlined.
struct CallCounts {
  uint64_t all = 0;
  uint64_t outlined = 0;

  void add(const OldCall &call) {
    add_to(all, call.count);
    add_to(outlined, call.outlined);
  }
};

} // namespace sprof::matcher
