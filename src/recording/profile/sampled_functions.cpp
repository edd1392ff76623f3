#include "recording/profile/sampled_functions.h"

#include "profile/counts.h"

#include <llvm/ADT/MapVector.h>

#include <algorithm>

namespace sprof::recording {

Result<SampledFunctions> find_sampled_functions(binary::Binary &binary,
                                                const ExecutionCounts &counts) {
  SampledFunctions sampled;
  llvm::MapVector<const binary::Function *, SampledFunction> by_function;

  for (const ExecutionCounts::Range &range : counts.ranges) {
    SPROF_TRY(const binary::Function *function, binary.function_at(range.first));
    if (function)
      by_function[function].ranges.push_back(range);
    else
      add_to(sampled.outside_functions, range.count);
  }
  auto with_ranges = llvm::to_vector(llvm::make_first_range(by_function));
  SPROF_TRY(std::vector<const binary::Function *> that_ran, binary.with_namesakes(with_ranges));
  for (const binary::Function *function : that_ran)
    by_function[function].ran = true;

  for (const ExecutionCounts::Branch &branch : counts.branches) {
    SPROF_TRY(const binary::Function *target, binary.function_at(branch.to));
    const binary::Function *source = nullptr;
    if (branch.from) {
      SPROF_TRY(source, binary.function_at(*branch.from));
    }
    for (const binary::Function *function : {source, target})
      if (function)
        by_function.try_emplace(function);

    bool is_call = target && target->entry() == branch.to && !target->is_piece && branch.count != 0;
    std::string_view callee = is_call ? binary.profile_name(*target) : "";
    if (callee.empty())
      continue;
    add_to(by_function[target].entries, branch.count);
    if (source)
      by_function[source].calls.push_back({*branch.from, callee, branch.count});
  }

  for (auto &[function, each] : by_function) {
    each.function = function;
    sampled.functions.push_back(std::move(each));
  }
  std::ranges::sort(sampled.functions, {}, [](const SampledFunction &each) {
    return std::pair(each.function->debug_entry, each.function->entry());
  });
  return sampled;
}

} // namespace sprof::recording
