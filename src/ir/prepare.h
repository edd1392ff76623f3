#pragma once

#include "ir/module_state.h"
#include "sprof/result.h"
#include "sprof/source.h"

namespace sprof::ir {

/// For code in `file` that has probes where the profile has lines, or the reverse.
Error mode_error(const Traits &profile, const std::string &file);

/// Checks that `module` can serve a profile with these traits and, if it comes straight from a
/// front end, runs the passes that clang runs before its sample-profile loader. Returns the state
/// of the module as it then is.
Result<ModuleState> prepare(llvm::Module &module, const Traits &profile, ModuleState state);

} // namespace sprof::ir
