// Writes sprof-match's results, so that a run that fails has replaced none of them.
#pragma once

#include "match/flags.h"
#include "match/report.h"

#include <optional>

namespace sprof::tool {

/// The repaired profile or the slice, and how to write it.
struct RepairedProfile {
  const Source &profile;
  WriteOptions options;
  bool replaces_input = false;
  /// That of --also, which is written in the same way.
  const Source *second = nullptr;
};

/// Writes only the report: that of a run that fails --max-stale.
Result<void> write_report(const MatchFlags &flags, const MatchInputs &compared, const Match &found);

/// Writes the profile, if there is one, the renames and the report in full, and only then puts them
/// in place.
Result<void> write_results(const MatchFlags &flags, const MatchInputs &compared, const Match &found,
                           const std::optional<RepairedProfile> &repaired);

} // namespace sprof::tool
