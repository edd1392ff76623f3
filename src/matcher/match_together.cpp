#include "sprof/match_together.h"

#include "sprof/merge.h"

#include <utility>

namespace sprof {

Result<Match> match_together(std::span<const Source *const> profiles, const Program &program,
                             const MatchOptions &options) {
  Merger merger({.threads = options.threads});
  for (const Source *profile : profiles)
    SPROF_CHECK(merger.add(*profile));
  SPROF_TRY(Match found, match(std::move(merger).finish().profile, program, options));
  found.entry_counts.clear();
  return found;
}

} // namespace sprof
