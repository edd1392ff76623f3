// sprof-plugin.so, for clang, opt and lld. No extension point lies just before LLVM's
// sample-profile loader. So the plugin uses the callback that decides whether a pass should run.
// When asked about the loader, it runs one on the module's slice of the profile and skips the
// original.
#include "loader.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/IPO/SampleProfile.h>
#if LLVM_VERSION_MAJOR >= 22
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <deque>

#if LLVM_VERSION_MAJOR < 20
// The address of this marks a module in an llvm::Any, so it must be the host's and not a copy.
extern template struct __attribute__((
    visibility("default"))) llvm::Any::TypeId<const llvm::Module *>;
#endif

namespace sprof::plugin {
namespace {

using Phase = llvm::ThinOrFullLTOPhase;

llvm::cl::opt<std::string>
    profile_option("sprof-profile", llvm::cl::value_desc("file"),
                   llvm::cl::desc("The profile to load (default: that of -fprofile-sample-use)"));
// Without matching, every version of the plugin gives the stock loader's result.
llvm::cl::opt<bool> match_option("sprof-match",
                                 llvm::cl::desc("Repair a stale profile with sprof's matcher"),
                                 llvm::cl::cb<void, bool>([](bool) { add_plugin_to_cache_key(); }));
llvm::cl::opt<bool>
    copy_option("sprof-copy",
                llvm::cl::desc("Read the profile into memory, because it may be overwritten"));
llvm::cl::list<std::string> limit_options("sprof-limit", llvm::cl::value_desc("name=number"),
                                          llvm::cl::desc("Move a limit that an error names"));

/// The plugin's state for one PassBuilder. A ThinLTO link has one on each of its threads.
class LoaderReplacer {
public:
  explicit LoaderReplacer(const llvm::PassBuilder &builder) : files_(pipeline_files(builder)) {}

  void use_analyses(llvm::ModuleAnalysisManager &analyses) { analyses_ = &analyses; }

  /// Called as each default pipeline is built. -ffat-lto-objects builds two.
  void expect_loader(llvm::OptimizationLevel level, std::optional<Phase> phase) {
    if (files_ && phase)
      expected_.push_back({*files_, *phase, level == llvm::OptimizationLevel::O0});
    bool is_asked_for = match_option || !profile_option.empty();
    if (!files_ && option_files().profile.empty() && is_asked_for)
      note_once("no profile is used, because -fprofile-sample-use is not given");
  }

  void replace_loader(llvm::Module &module) {
    // A loader that no default pipeline announced was named in opt's -passes.
    LoaderInvocation invocation{option_files()};
    if (!expected_.empty()) {
      invocation = std::move(expected_.front());
      expected_.pop_front();
    }
    Settings settings{profile_option.empty() ? invocation.stock.profile : profile_option,
                      match_option,
                      copy_option,
                      {limit_options.begin(), limit_options.end()}};
    analyses_->invalidate(module, load_profile(module, *analyses_, invocation, settings));
  }

private:
  std::optional<StockFiles> files_;
  /// The loaders of the default pipelines, in the order in which they will run.
  std::deque<LoaderInvocation> expected_;
  llvm::ModuleAnalysisManager *analyses_ = nullptr;
};

void register_callbacks(llvm::PassBuilder &builder) {
  llvm::PassInstrumentationCallbacks *instrumentation = builder.getPassInstrumentationCallbacks();
  if (!instrumentation) {
    note_once("this program does not let plugins replace a pass, so the stock loader runs");
    return;
  }
  auto state = std::make_shared<LoaderReplacer>(builder);
  builder.registerAnalysisRegistrationCallback(
      [state](llvm::ModuleAnalysisManager &analyses) { state->use_analyses(analyses); });
  builder.registerPipelineEarlySimplificationEPCallback(
      // LLVM 19 does not pass the phase.
      [state](llvm::ModulePassManager &passes, llvm::OptimizationLevel level, auto...) {
        state->expect_loader(level, phase_of_last_loader(passes));
      });
  builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [state](llvm::ModulePassManager &, llvm::OptimizationLevel level) {
        state->expect_loader(level, Phase::FullLTOPostLink);
      });
  instrumentation->registerShouldRunOptionalPassCallback([state](llvm::StringRef pass,
                                                                 const llvm::Any &unit) {
    if (pass != llvm::SampleProfileLoaderPass::name())
      return true;
    state->replace_loader(const_cast<llvm::Module &>(*llvm::any_cast<const llvm::Module *>(unit)));
    return false;
  });
}

} // namespace
} // namespace sprof::plugin

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "sprof", SPROF_VERSION, sprof::plugin::register_callbacks};
}
