#include "ir/prepare.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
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
  return has_body(function) && function.getName().starts_with("_Z") && function.getSubprogram() &&
         function.getSubprogram()->getLinkageName().empty();
}

// Under -funique-internal-linkage-names, clang gives this attribute to every static function.
bool lacks_unique_names(const llvm::Module &module) {
  auto is_marked = [](const llvm::Function &function) {
    return function.hasFnAttribute("sample-profile-suffix-elision-policy");
  };
  auto is_static = [](const llvm::Function &function) {
    const llvm::DISubprogram *subprogram = function.getSubprogram();
    return function.hasLocalLinkage() && subprogram && !subprogram->isArtificial() &&
           !function.getName().contains('.');
  };
  return llvm::any_of(module, is_static) && llvm::none_of(module, is_marked);
}

bool can_take_probes(const llvm::Module &module, const Traits &profile, const Survey &found) {
  if (profile.unique_suffixes && lacks_unique_names(module))
    return false;
  return found.stage == Stage::FrontEnd ||
         (found.stage == Stage::Unknown && !found.compiled_for_lines);
}

Result<void> check_mode(const llvm::Module &module, const Traits &profile, const Survey &found) {
  auto refuse = [&](const char *why) {
    return Error{ErrorCode::Incompatible, why, module.getModuleIdentifier()};
  };
  if (!module.getNamedMetadata("llvm.dbg.cu"))
    return refuse("the IR has no line tables; compile it with -gline-tables-only or -g");
  if (found.has_probes && !profile.probe_based)
    return refuse("the IR has probes but the profile is line-based; compile it with "
                  "-fdebug-info-for-profiling in place of -fpseudo-probe-for-profiling");
  if (profile.probe_based && !found.has_probes && !can_take_probes(module, profile, found))
    return refuse("the profile is probe-based but the IR was not compiled for probes; compile it "
                  "with -fpseudo-probe-for-profiling");
  if (found.has_inlined_code && llvm::any_of(module, lacks_linkage_name))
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

Result<Survey> prepare(llvm::Module &module, const Traits &profile, Survey found) {
  if (llvm::none_of(module, has_body))
    return found;
  SPROF_CHECK(check_mode(module, profile, found));
  if (found.stage != Stage::FrontEnd && found.stage != Stage::Unknown)
    return found;
  run_early_passes(module, profile.probe_based);
  found.stage = Stage::AtLoader;
  found.has_probes = profile.probe_based;
  found.flow_sensitive = false;
  return found;
}

} // namespace sprof::ir
