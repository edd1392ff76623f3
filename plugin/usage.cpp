#include "usage.h"

#include "host.h"
#include "profile/locations.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>

#include <set>
#include <unordered_map>

namespace sprof::plugin {
namespace {

struct Usage {
  /// In the records of the functions that the module defines, inlinees included.
  uint64_t recorded = 0;
  /// Those of them that are at a location of the module's code.
  uint64_t fitting = 0;
};

struct Code {
  uint64_t checksum = 0;
  std::set<Location> locations;
};

/// By the name that the loader looks up.
std::unordered_map<NameId, Code> code_of(const ModuleSlice &slice) {
  std::unordered_map<NameId, Code> functions;
  for (const ProgramFunction &function : slice.module.functions) {
    std::optional<NameId> name = slice.part.names().find(
        canonical_name(slice.module.names[function.name].text(), function.policy,
                       slice.part.traits().unique_suffixes));
    if (!name)
      continue;
    Code &code = functions[*name];
    code.checksum = function.checksum;
    for (const Place &place : function.places)
      code.locations.insert(place.location);
  }
  return functions;
}

Usage usage_of(const ModuleSlice &slice) {
  const Traits &traits = slice.part.traits();
  std::unordered_map<NameId, Code> functions = code_of(slice);
  Usage usage;
  auto count = [&](Node node) {
    auto code = functions.find(node.name());
    bool is_same_code = code != functions.end() &&
                        (!traits.probe_based || node.checksum() == code->second.checksum);
    for (Line line : node.lines()) {
      if (traits.flow_sensitive)
        line.location = base_of(line.location);
      usage.recorded = saturating_add(usage.recorded, line.count);
      if (is_same_code && code->second.locations.contains(line.location))
        usage.fitting = saturating_add(usage.fitting, line.count);
    }
  };
  for (Function record : slice.part.functions())
    if (functions.contains(record.name()))
      std::ranges::for_each(record.nodes(), count);
  return usage;
}

bool has_counts(const llvm::Function &function) {
  auto entries = function.getEntryCount();
  return entries && entries->getCount() != 0;
}

} // namespace

void remark_on_usage(llvm::Module &module, const ModuleSlice &slice) {
  llvm::LLVMContext &context = module.getContext();
  bool is_wanted = context.getLLVMRemarkStreamer() != nullptr ||
                   context.getDiagHandlerPtr()->isAnalysisRemarkEnabled(kRemarkPass);
  auto site = llvm::find_if(module, [](const llvm::Function &each) { return !each.empty(); });
  if (!is_wanted || site == module.end())
    return;
  Usage usage = usage_of(slice);
  using Value = llvm::DiagnosticInfoOptimizationBase::Argument;
  context.diagnose(llvm::OptimizationRemarkAnalysis(kRemarkPass, "Usage", &*site)
                   << "this module uses " << Value("Used", usage.fitting) << " of the "
                   << Value("Recorded", usage.recorded)
                   << " samples of its functions; the whole profile has "
                   << Value("Total", slice.part.stored_summary().value_or(Summary()).total_count));
}

void warn_if_nothing_fits(const llvm::Module &module, const ModuleSlice &slice,
                          const std::string &profile, bool is_whole_program) {
  if (llvm::any_of(module, has_counts))
    return;
  // As with a note, -Werror does not make it fatal.
  auto warn = [&](const llvm::Twine &why) {
    llvm::errs() << ("sprof-plugin: warning: " + printable(profile) + " fits nothing in " +
                     printable(module.getSourceFileName()) + ": " + why + "\n")
                        .str();
  };
  const llvm::Function *main = module.getFunction("main");
  bool starts_program = is_whole_program || (main != nullptr && !main->empty());
  bool shares_no_name = slice.part.kept_names().empty();
  if (uint64_t recorded = usage_of(slice).recorded)
    warn("its " + llvm::Twine(recorded) +
         " samples for these functions are for other code; sprof-match repairs a stale profile");
  else if (starts_program && shares_no_name)
    warn("it has none of this program's names, so it may be another program's");
}

} // namespace sprof::plugin
