#include "usage.h"

#include "host.h"
#include "names/spellings.h"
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
  /// Those of them that are at a location of the module's code, as are the calls that lead there.
  uint64_t fitting = 0;

  void add(Usage other) {
    recorded = saturating_add(recorded, other.recorded);
    fitting = saturating_add(fitting, other.fitting);
  }
};

struct Code {
  /// As the module spells it.
  std::string_view symbol;
  uint64_t checksum = 0;
  std::set<Location> locations;
};

class UsageCounter {
public:
  explicit UsageCounter(const ModuleSlice &slice) : part_(slice.part) {
    for (const ProgramFunction &function : slice.module.functions) {
      std::string_view symbol = slice.module.names[function.name].text();
      std::optional<NameId> name = part_.names().find(
          canonical_name(symbol, function.policy, part_.traits().unique_suffixes));
      if (!name)
        continue;
      Code &code = functions_[*name];
      code.symbol = symbol;
      code.checksum = function.checksum;
      for (const Place &place : function.places)
        code.locations.insert(place.location);
    }
  }

  /// Of the records of the module's functions whose symbols `is_counted` accepts.
  Usage of_records(llvm::function_ref<bool(std::string_view)> is_counted) const {
    Usage usage;
    for (Function record : part_.functions())
      if (auto code = functions_.find(record.name());
          code != functions_.end() && is_counted(code->second.symbol))
        usage.add(of_node(record.root(), /*is_reached=*/true));
    return usage;
  }

private:
  Usage of_node(Node node, bool is_reached) const {
    const Traits &traits = part_.traits();
    auto code = functions_.find(node.name());
    bool is_same_code = is_reached && code != functions_.end() &&
                        (!traits.probe_based || node.checksum() == code->second.checksum);
    auto fits = [&](Location location) {
      return is_same_code &&
             code->second.locations.contains(traits.flow_sensitive ? base_of(location) : location);
    };
    Usage usage;
    for (Line line : node.lines())
      usage.add({line.count, fits(line.location) ? line.count : 0});
    for (Node inlinee : node.inlinees())
      usage.add(of_node(inlinee, fits(inlinee.site())));
    return usage;
  }

  const Profile &part_;
  /// By the name that the loader looks up.
  std::unordered_map<NameId, Code> functions_;
};

/// Whether a record of this name may be that of a private function in another file.
bool may_have_namesake(const llvm::Module &module, std::string_view symbol) {
  const llvm::Function *function = module.getFunction(symbol);
  return function != nullptr && function->hasLocalLinkage() && !has_unique_suffix(symbol);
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
  Usage usage = UsageCounter(slice).of_records([](std::string_view) { return true; });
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
  Usage usage = UsageCounter(slice).of_records(
      [&](std::string_view symbol) { return !may_have_namesake(module, symbol); });
  // A fresh profile too has a few samples at locations that only the optimiser made.
  Thresholds thresholds = slice.part.stored_summary().value_or(Summary()).thresholds();
  if (usage.recorded != 0 && usage.fitting == 0 && thresholds.is_hot(usage.recorded))
    warn("its " + llvm::Twine(usage.recorded) +
         " samples for these functions are for other code; sprof-match repairs a stale profile");
  else if (starts_program && shares_no_name)
    warn("it has none of this program's names, so it may be another program's");
}

} // namespace sprof::plugin
