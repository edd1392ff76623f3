#pragma once

#include "match/report.h"
#include "sprof/program.h"

#include <string>
#include <vector>

namespace sprof::tool {

/// Describes today's program from the NEW arguments and build folders, which are IR of any kind or
/// else newer profiles, and notes in `compared` what they were.
Result<Program> read_today(const std::vector<std::string> &paths,
                           const std::vector<std::string> &builds, const Traits &profile,
                           Compared &compared);

} // namespace sprof::tool
