// One repair for several profiles of one build that must stay apart, such as a fleet's and a
// benchmark's.
//
//   SPROF_TRY(Match found, match_together(profiles, program));
//   SPROF_TRY(Profile first, apply_match(*profiles[0], found));
//   SPROF_TRY(Profile second, apply_match(*profiles[1], found));
#pragma once

#include "sprof/export.h"
#include "sprof/matcher.h"

#include <span>

namespace sprof {

/// A Match that apply_match() may apply to each of `profiles`. That of one profile alone would not
/// do: it knows nothing of the functions and locations that only the others have. So this matches
/// their sum, which its account describes. It has no entry counts, since those of the sum are true
/// of no part. The profiles must be of a kind that a Merger adds up.
SPROF_EXPORT Result<Match> match_together(std::span<const Source *const> profiles,
                                          const Program &program, const MatchOptions &options = {});

} // namespace sprof
