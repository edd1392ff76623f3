#pragma once

#include "match/flags.h"
#include "match/report.h"
#include "sprof/ir.h"

#include <string>
#include <vector>

namespace sprof::tool {

/// Describes the new program from the NEW arguments and build folders, which are code of any kind
/// or else newer profiles, and notes in `compared` what they were.
Result<Program> read_new_program(const std::vector<std::string> &paths,
                                 const std::vector<std::string> &builds, const MatchFlags &flags,
                                 const Traits &profile, MatchInputs &compared);

/// Describes each file of code among the NEW arguments, and each source of the builds, apart.
Result<void> for_each_new_unit(const std::vector<std::string> &paths, const MatchFlags &flags,
                               const Traits &profile, const ir::UnitVisitor &visit);

} // namespace sprof::tool
