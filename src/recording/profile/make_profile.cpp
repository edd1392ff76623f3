#include "recording/profile/make_profile.h"

#include "profile/counts.h"
#include "recording/profile/build_check.h"
#include "recording/profile/gcc_entry_count.h"
#include "recording/profile/instruction_counts.h"
#include "recording/profile/record_set.h"
#include "sprof/merge.h"

#include <llvm/ADT/SetVector.h>

namespace sprof::recording {
namespace {

/// `profile` has the long names of `symbols`. A merge shortens those that need no suffix.
Result<Profile> with_source_files(Profile profile, const GcovSymbolTable &symbols) {
  profile.traits().gcov_symbols = as_trait(symbols.by_long_name());
  Merger merger;
  SPROF_CHECK(merger.add(profile));
  return std::move(merger).finish().profile;
}

class ProfileMaker {
public:
  ProfileMaker(binary::Binary &binary, const ExecutionCounts &counts, const ProfileOptions &options)
      : binary_(binary), counts_(counts), options_(options), check_(binary), descriptions_(binary),
        records_({.probe_based = binary.has_probes(),
                  .flow_sensitive = binary.has_flow_sensitive_discriminators()}) {}

  Result<MadeProfile> make() && {
    SPROF_TRY(SampledFunctions sampled, find_sampled_functions(binary_, counts_));
    account_.without_locations = sampled.outside_functions;
    for (const auto &[function, samples] : sampled.functions)
      records_.add_function(binary_.profile_name(*function), samples.entries);
    SPROF_CHECK(add_functions_that_ran(sampled));
    SPROF_CHECK(add_other_functions(sampled));

    SPROF_TRY(std::vector<std::string> warnings, check_.findings());
    Format format = check_.format();
    std::vector<CodeDescription> described;
    if (format == Format::ExtBinary)
      described = std::move(descriptions_).finish();
    Profile profile = std::move(records_).finish(format, std::move(described));
    profile.traits().gcov_version = check_.gcov_version();
    profile.traits().derived_totals = format == Format::Gcov;
    if (!binary_.gcov_symbols().empty()) {
      SPROF_TRY(profile, with_source_files(std::move(profile), binary_.gcov_symbols()));
    }
    if (options_.symbol_list) {
      SPROF_TRY(std::vector<const binary::Function *> functions, binary_.all_functions());
      for (const binary::Function *function : functions)
        profile.add_symbol(function->name);
    }
    return MadeProfile{std::move(profile), format, account_, std::move(warnings)};
  }

private:
  Result<void> add_functions_that_ran(const SampledFunctions &sampled) {
    for (const auto &[function, samples] : sampled.functions) {
      if (samples.ranges.empty())
        continue;
      binary::Code code = binary_.decode(*function);
      InstructionCounts runs = count_instructions(code, samples.ranges);
      add_to(account_.impossible, runs.impossible);
      if (runs.possible == 0)
        continue;
      SPROF_CHECK(add_body(*function, samples, code, runs));
      ran_.insert(function);
    }
    return {};
  }

  /// A function that did not run still has its calls. If it has the name of one that ran, it also
  /// adds its locations, each with the count 0.
  Result<void> add_other_functions(SampledFunctions &sampled) {
    SPROF_TRY(std::vector<const binary::Function *> namesakes,
              binary_.with_namesakes(ran_.getArrayRef()));
    for (const binary::Function *function : namesakes)
      sampled.functions[function].shares_record = true;

    for (const auto &[function, samples] : sampled.functions) {
      if (ran_.contains(function) || (!samples.shares_record && samples.calls.empty()))
        continue;
      binary::Code code = binary_.decode(*function);
      if (samples.shares_record) {
        SPROF_CHECK(add_body(*function, samples, code, count_instructions(code, {})));
      } else {
        SPROF_TRY(binary::LocationMap map, binary_.locate(*function, code));
        records_.add_code(code, map, {}, samples.calls);
      }
    }
    return {};
  }

  Result<void> add_body(const binary::Function &function, const FunctionSamples &samples,
                        const binary::Code &code, const InstructionCounts &counts) {
    SPROF_TRY(binary::LocationMap map, binary_.locate(function, code));
    records_.add_code(code, map, counts.runs, samples.calls);
    if (uint64_t head = lowest_head_count(function, code, map, counts.runs); head > samples.entries)
      records_.add_function(binary_.profile_name(function), head - samples.entries);
    if (options_.describe)
      descriptions_.add(function, code, map);

    bool has_locations = !map.locations.empty();
    check_.add(function, has_locations, counts.possible);
    add_to(has_locations ? account_.used : account_.without_locations, counts.possible);
    return {};
  }

  binary::Binary &binary_;
  const ExecutionCounts &counts_;
  const ProfileOptions &options_;
  BuildCheck check_;
  CodeDescriptions descriptions_;
  RecordSet records_;
  RangeAccount account_;
  llvm::SetVector<const binary::Function *> ran_;
};

} // namespace

Result<MadeProfile> make_profile(binary::Binary &binary, const ExecutionCounts &counts,
                                 const ProfileOptions &options) {
  return ProfileMaker(binary, counts, options).make();
}

} // namespace sprof::recording
