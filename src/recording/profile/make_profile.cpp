#include "recording/profile/make_profile.h"

#include "profile/counts.h"
#include "recording/profile/build_check.h"
#include "recording/profile/record_set.h"

namespace sprof::recording {

Result<MadeProfile> make_profile(binary::Binary &binary, const ExecutionCounts &counts,
                                 const ProfileOptions &options) {
  SPROF_TRY(SampledFunctions sampled, find_sampled_functions(binary, counts));
  RangeAccount account{.without_locations = sampled.outside_functions};
  BuildCheck check(binary);
  CodeDescriptions descriptions(binary);
  RecordSet records({.probe_based = binary.has_probes(),
                     .flow_sensitive = binary.has_flow_sensitive_discriminators()});

  for (const SampledFunction &each : sampled.functions)
    records.add_function(binary.profile_name(*each.function), each.entries);
  for (const SampledFunction &each : sampled.functions) {
    const binary::Function &function = *each.function;
    if (!each.ran && each.calls.empty())
      continue;
    binary::Code code = binary.decode(function);
    SPROF_TRY(binary::LocationMap map, binary.locate(function, code));
    InstructionCounts runs = count_instructions(code, each.ranges, counts.from_branch_records);
    records.add_code(each, code, map, runs);
    if (options.describe && each.ran)
      descriptions.add(function, code, map);

    bool has_locations = !map.locations.empty();
    check.add(function, has_locations, runs.possible);
    add_to(has_locations ? account.used : account.without_locations, runs.possible);
    add_to(account.impossible, runs.impossible);
  }

  SPROF_TRY(std::vector<std::string> warnings, check.findings());
  Format format = check.format();
  Profile profile =
      std::move(records).finish(format == Format::ExtBinary ? std::move(descriptions).finish()
                                                            : std::vector<CodeDescription>());
  MadeProfile made{std::move(profile), format, account, std::move(warnings)};
  if (options.symbol_list) {
    SPROF_TRY(std::vector<const binary::Function *> functions, binary.all_functions());
    for (const binary::Function *function : functions)
      made.profile.add_symbol(function->name);
  }
  return made;
}

} // namespace sprof::recording
