// A profile's locations are discriminators or probes, which front-end IR does not have yet. They
// come out the same as in the real build only if the same passes assign them, in the same order.
#include "ir/prepare.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/IR/PassManager.h>
#include <llvm/Transforms/IPO/SampleProfileProbe.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/LowerExpectIntrinsic.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/AddDiscriminators.h>

namespace sprof::ir {
namespace {

bool has_body(const llvm::Function &function) { return !function.empty(); }

bool lacks_linkage_name(const llvm::Function &function) {
  bool is_cxx = function.getName().starts_with("_Z") || function.getName().starts_with("?");
  return has_body(function) && is_cxx && function.getSubprogram() &&
         function.getSubprogram()->getLinkageName().empty();
}

// Under -funique-internal-linkage-names, clang gives this attribute to every static function.
bool lacks_unique_names(const llvm::Module &module) {
  auto has_suffix_policy = [](const llvm::Function &function) {
    return function.hasFnAttribute("sample-profile-suffix-elision-policy");
  };
  auto is_static = [](const llvm::Function &function) {
    const llvm::DISubprogram *subprogram = function.getSubprogram();
    return function.hasLocalLinkage() && subprogram && !subprogram->isArtificial() &&
           !function.getName().contains('.');
  };
  return llvm::any_of(module, is_static) && llvm::none_of(module, has_suffix_policy);
}

// Each release of clang may number probes in its own way.
bool is_from_other_clang(const llvm::Module &module) {
  auto is_other = [](const llvm::DICompileUnit *unit) {
    llvm::StringRef version = unit->getProducer().split("clang version ").second;
    return !version.empty() && !version.starts_with(std::to_string(LLVM_VERSION_MAJOR) + ".");
  };
  return llvm::any_of(module.debug_compile_units(), is_other);
}

// Whether inserting probes now gives the names and indexes that a build for probes would have.
bool can_take_probes(const llvm::Module &module, const Traits &profile, const ModuleState &state) {
  if (profile.unique_suffixes && lacks_unique_names(module))
    return false;
  return state.stage == Stage::FrontEnd ||
         (state.stage == Stage::Unknown && !state.compiled_for_lines);
}

Result<void> check_mode(const llvm::Module &module, const Traits &profile,
                        const ModuleState &state) {
  auto refuse = [&](const char *why) {
    return Error{ErrorCode::Incompatible, why, module.getModuleIdentifier()};
  };
  if (!module.getNamedMetadata("llvm.dbg.cu"))
    return refuse("the IR has no line tables; compile it with -gline-tables-only or -g");
  if (state.has_probes ? !profile.probe_based
                       : profile.probe_based && !can_take_probes(module, profile, state))
    return mode_error(profile, module.getModuleIdentifier());
  if (profile.probe_based && !state.has_probes && is_from_other_clang(module))
    return refuse("the IR has no probes yet, and only the release of clang that made it can number "
                  "them; give its -flto objects, the linked program, or -p BUILD_DIR");
  if (state.has_inlined_code && llvm::any_of(module, lacks_linkage_name))
    return refuse("the IR does not name the C++ functions inlined in it; compile it with "
                  "-fdebug-info-for-profiling");
  return {};
}

// The analyses are registered one by one because llvm::PassBuilder would link in every pass.
void run_early_passes(llvm::Module &module, bool probes) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
  analyses.registerPass([] { return llvm::TargetLibraryAnalysis(); });

  llvm::FunctionPassManager passes;
  if (probes) {
    llvm::ModuleAnalysisManager unused;
    llvm::SampleProfileProbePass(nullptr).run(module, unused);
  } else {
    passes.addPass(llvm::AddDiscriminatorsPass());
  }
  passes.addPass(llvm::LowerExpectIntrinsicPass());
  passes.addPass(llvm::SimplifyCFGPass());
  passes.addPass(llvm::SROAPass(llvm::SROAOptions::ModifyCFG));
  passes.addPass(llvm::EarlyCSEPass());
  for (llvm::Function &function : llvm::make_filter_range(module, has_body)) {
    passes.run(function, analyses);
    analyses.clear(function, function.getName());
  }
}

} // namespace

Error mode_error(const Traits &profile, const std::string &file) {
  return {ErrorCode::Incompatible,
          profile.probe_based
              ? "the profile is probe-based but the code was not compiled for probes; compile it "
                "with -fpseudo-probe-for-profiling"
              : "the code has probes but the profile is line-based; compile it with "
                "-fdebug-info-for-profiling in place of -fpseudo-probe-for-profiling",
          file};
}

Result<ModuleState> prepare(llvm::Module &module, const Traits &profile, ModuleState state) {
  if (llvm::none_of(module, has_body))
    return state;
  SPROF_CHECK(check_mode(module, profile, state));
  if (state.stage != Stage::FrontEnd && state.stage != Stage::Unknown)
    return state;
  run_early_passes(module, profile.probe_based);
  state.stage = Stage::AtLoader;
  state.has_probes = profile.probe_based;
  state.flow_sensitive = false;
  return state;
}

} // namespace sprof::ir
