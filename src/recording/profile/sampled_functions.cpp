#include "recording/profile/sampled_functions.h"

#include "profile/counts.h"

namespace sprof::recording {

Result<SampledFunctions> find_sampled_functions(binary::Binary &binary,
                                                const ExecutionCounts &counts) {
  SampledFunctions sampled;
  for (const ExecutionCounts::Range &range : counts.ranges) {
    SPROF_TRY(const binary::Function *function, binary.function_at(range.first));
    if (function)
      sampled.functions[function].ranges.push_back(range);
    else
      add_to(sampled.outside_functions, range.count);
  }

  for (const ExecutionCounts::Branch &branch : counts.branches) {
    SPROF_TRY(const binary::Function *target, binary.function_at(branch.to));
    const binary::Function *source = nullptr;
    if (branch.from) {
      SPROF_TRY(source, binary.function_at(*branch.from));
    }
    for (const binary::Function *function : {source, target})
      if (function)
        sampled.functions.try_emplace(function);

    bool is_call = target && target->entry() == branch.to && !target->is_piece && branch.count != 0;
    std::string_view callee = is_call ? binary.profile_name(*target) : "";
    if (callee.empty())
      continue;
    add_to(sampled.functions[target].entries, branch.count);
    if (source)
      sampled.functions[source].calls.push_back({*branch.from, callee, branch.count});
  }

  return sampled;
}

} // namespace sprof::recording
