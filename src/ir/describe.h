#pragma once

#include "ir/survey.h"
#include "sprof/program.h"

namespace sprof::ir {

/// describe_module() of a module that was surveyed before its last passes ran.
Program describe(const llvm::Module &module, const Survey &survey);

} // namespace sprof::ir
