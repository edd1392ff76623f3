// A function that was recorded in several builds has a version for each checksum. Compilers see
// only the heaviest version of each node. The others are hidden: Source::read_versions() gives
// them.
#pragma once

#include "sprof/export.h"
#include "sprof/source.h"

#include <cstdint>

namespace sprof {

/// How much of a profile compilers do not see.
struct HiddenVersions {
  /// Top-level functions or contexts with a hidden version, of their own or of an inlinee.
  uint64_t functions = 0;
  /// The sum of the hidden versions' totals.
  uint64_t samples = 0;
};

/// Words that follow "samples" in a message about hidden versions.
inline const char *what_sets_versions_apart(const Traits &traits) {
  return traits.probe_based ? "with another checksum" : "recorded from other code";
}

/// Prepares `source`, but reads no function unless it has versions.
SPROF_EXPORT Result<HiddenVersions> hidden_versions(const Source &source, unsigned threads = 1);

} // namespace sprof
