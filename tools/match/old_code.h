// The code that a profile was recorded from, which --from names.
#pragma once

#include "match/flags.h"
#include "sprof/matcher.h"
#include "sprof/profile.h"
#include "sprof/program.h"
#include "sprof/reader.h"

#include <string>
#include <vector>

namespace sprof::tool {

/// Its paths are as NEW is, or builds as for -p.
Result<Program> read_old_code(const MatchFlags &flags, const Traits &profile);

/// The profile at `path` with the description of `code`. Warns if it was not recorded from that.
Result<Profile> describe_with(const Program &code, const std::string &path, const Reader &profile,
                              const MatchLimits &limits);

} // namespace sprof::tool
