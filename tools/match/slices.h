// --slice and --slices.
#pragma once

#include "match/arguments.h"
#include "sprof/matcher.h"
#include "sprof/profile.h"
#include "sprof/reader.h"

namespace sprof::tool {

/// The slice of `module` with the repairs of `found`, as the tool writes it.
Result<Profile> slice_with_repairs(const Reader &profile, const Program &module,
                                   const Match &found);

WriteOptions write_options_for_slice(const MatchFlags &flags);

/// Writes a slice for each file of code and each source of a build, into the folder of --slices.
Result<void> write_slices(const MatchFlags &flags, const MatchArguments &arguments,
                          MatchOptions options);

} // namespace sprof::tool
