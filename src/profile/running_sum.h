// Adding a part to a sum copies the sum, so adding many small parts to a large one would take
// quadratic time. A small part therefore waits beside the sum, and collects those that follow it,
// until it is worth the copy. Each item is then copied a logarithmic number of times.
#pragma once

#include "profile/versions.h"

#include <vector>

namespace sprof {

/// The sum of functions with one key and checksum. Adding may set the builder's `saturated`.
class RunningSum {
public:
  bool empty() const { return parts_.empty(); }

  /// `part` must not be a view into `builder`.
  void add(Function part, VersionedBuilder &builder);

  /// Gives up the sum, which must not be empty.
  OwnedFunction take(VersionedBuilder &builder);

private:
  void join_last_two(VersionedBuilder &builder);

  /// Each is several times the size of the next.
  std::vector<OwnedFunction> parts_;
};

} // namespace sprof
