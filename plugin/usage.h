// Tells the user how well a profile served a module.
#pragma once

#include "sprof/profile.h"
#include "sprof/program.h"

namespace llvm {
class Module;
} // namespace llvm

namespace sprof::plugin {

/// A module before the loader ran, and the part of the profile that the loader was given.
struct ModuleSlice {
  Program module;
  Profile part;
};

/// For -Rpass-analysis=sprof: a remark on how many samples fit the module's code.
void remark_on_usage(llvm::Module &module, const ModuleSlice &slice);

/// Warns if the loader gave `module` no counts, although it should have had some. Most modules of a
/// large program have no samples, so that alone is no sign of a fault.
void warn_if_nothing_fits(const llvm::Module &module, const ModuleSlice &slice,
                          const std::string &profile, bool is_whole_program);

} // namespace sprof::plugin
