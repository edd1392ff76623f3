#pragma once

#include "sprof/bisect.h"

#include <filesystem>
#include <string>
#include <vector>

namespace sprof::tool {

/// Runs a program, with no shell, with `profile` in $SPROF_PROFILE and its output on standard
/// error. It is an error if the program cannot start, if its status ends the search, or if this
/// process is told to stop meanwhile.
Result<Outcome> run_test_command(std::vector<std::string> command,
                                 const std::filesystem::path &profile);

} // namespace sprof::tool
