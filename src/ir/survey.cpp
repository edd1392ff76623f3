#include "ir/survey.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PseudoProbe.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace sprof::ir {
namespace {

// Front ends keep variables in memory, and the first clean-up moves them to registers.
bool keeps_variables_in_memory(const llvm::Function &function) {
  return llvm::any_of(function.getEntryBlock(), [](const llvm::Instruction &instruction) {
    const auto *variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    return variable && llvm::isAllocaPromotable(variable);
  });
}

void survey_locations(const llvm::Function &function, Survey &found) {
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    const llvm::DILocation *location = instruction.getDebugLoc();
    if (!location)
      continue;
    unsigned discriminator = location->getDiscriminator();
    found.has_inlined_code |= location->getInlinedAt() != nullptr;
    found.has_discriminators |= discriminator != 0;
    // The prefix code never yields these two.
    found.flow_sensitive |= discriminator == 1 || discriminator == 3;
  }
}

} // namespace

Survey survey(const llvm::Module &module) {
  Survey found;
  found.has_probes = module.getNamedMetadata(llvm::PseudoProbeDescMetadataName) != nullptr;
  found.compiled_for_lines =
      llvm::any_of(module.debug_compile_units(), [](const llvm::DICompileUnit *unit) {
        return unit->getDebugInfoForProfiling();
      });
  size_t bodies = 0;
  size_t raw_bodies = 0;
  bool globals_optimised = false;
  bool has_phis = false;
  for (const llvm::Function &function : module) {
    // Only GlobalOpt, which follows the loader, writes `local_unnamed_addr`.
    globals_optimised |= function.getUnnamedAddr() == llvm::GlobalValue::UnnamedAddr::Local;
    if (function.empty())
      continue;
    survey_locations(function, found);
    has_phis |=
        llvm::any_of(function, [](const llvm::BasicBlock &block) { return !block.phis().empty(); });
    if (!function.hasOptNone()) {
      bodies++;
      raw_bodies += keeps_variables_in_memory(function) ? 1 : 0;
    }
  }

  // Where passes seem to have run, a stray variable is not enough. But rustc inlines, and gives a
  // few discriminators, before LLVM sees its IR; what it never writes is a phi.
  bool passes_left_traces = found.has_discriminators || found.has_inlined_code;
  bool raw = passes_left_traces ? raw_bodies * 4 > bodies || (found.has_inlined_code && !has_phis)
                                : raw_bodies != 0 || bodies == 0;
  if (raw && !globals_optimised && !found.has_probes)
    found.stage = Stage::FrontEnd;
  else if (globals_optimised || found.has_inlined_code)
    found.stage = Stage::Optimised;
  else if (found.has_discriminators || found.has_probes)
    found.stage = Stage::AtLoader;
  return found;
}

} // namespace sprof::ir
