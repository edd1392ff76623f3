// What the plugin needs to know of the program that loaded it, and that LLVM's plugin interface
// does not tell.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Pass.h>

#include <optional>
#include <string>

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace sprof::plugin {

/// What -Rpass and its like know the plugin as.
inline constexpr const char *kRemarkPass = "sprof";

/// The files that the stock loader would read.
struct StockFiles {
  std::string profile;
  std::string remapping;
};

/// Those of -fprofile-sample-use, if the builder's default pipelines have a loader.
std::optional<StockFiles> pipeline_files(const llvm::PassBuilder &builder);
/// Those of a loader that is named in opt's -passes.
StockFiles option_files();

/// That of the stock loader which was last added to `passes`, if one was.
std::optional<llvm::ThinOrFullLTOPhase> phase_of_last_loader(llvm::ModulePassManager &passes);

/// One of LLVM's own boolean options.
bool host_flag(llvm::StringRef name);
/// Turns one off as the command line would, so that the loader does not turn it on again.
void turn_off_host_flag(llvm::StringRef name);

/// False only if the command line shows that this link has no ThinLTO cache.
bool link_may_be_cached();
/// Makes the keys of a link's ThinLTO cache depend on the bytes of this plugin.
void add_plugin_to_cache_key();

} // namespace sprof::plugin
