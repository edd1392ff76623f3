// A profile lists the targets of direct and indirect calls alike. This tells them apart, in the way
// that drop_indirect_targets() describes.
#pragma once

#include "profile/descriptions.h"

#include <vector>

namespace sprof {

class IndirectCalls {
public:
  /// A call in one body of code, by its base discriminator.
  struct Site {
    BodyKey body;
    Location location;

    friend auto operator<=>(const Site &, const Site &) = default;
  };

  static Result<IndirectCalls> find(const Source &source, unsigned threads);

  /// For a call that has a target. `caller` must have its checksum, as the nodes of
  /// Source::read_versions() do.
  bool contains(Node caller, Location location) const;

private:
  std::vector<Site> sites_; ///< Sorted.
};

} // namespace sprof
