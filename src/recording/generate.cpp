#include "sprof/generate.h"

#include "recording/count/count_addresses.h"
#include "recording/profile/branch_records.h"
#include "recording/profile/make_profile.h"
#include "recording/timer/infer_counts.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace sprof {
namespace {

// Real branch records have a few faulty ranges. Against another build, most addresses are wrong.
constexpr double kImpossibleShareToWarn = 0.1;
constexpr double kImpossibleShareToRefuse = 0.5;

std::string describe_misfit(double share) {
  return std::to_string(std::lround(100 * share)) +
         "% of what was recorded does not fit this code; give the build that was recorded, link "
         "with -Wl,--build-id so that sprof can check that, and record all kinds of branch or none";
}

recording::BinaryIdentity identify(const binary::Binary &binary) {
  recording::BinaryIdentity identity{binary.path(), binary.build_id()};
  if (!binary.is_position_independent())
    for (const binary::Segment &segment : binary.segments())
      if (segment.executable)
        identity.fixed_regions.push_back({segment.address, segment.file_size, segment.file_offset});
  return identity;
}

struct LeftOut {
  double without_locations = 0;
  double impossible = 0;
};

/// As shares of `samples`. The ranges stand for those that were placed.
LeftOut account_for(uint64_t samples, const recording::UnplacedSamples &unplaced,
                    const recording::RangeAccount &ranges) {
  auto ratio = [](uint64_t part, uint64_t whole) {
    return whole != 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
  };
  LeftOut shares{ratio(unplaced.outside_functions, samples),
                 ratio(unplaced.within_instructions, samples)};
  double placed = 1 - shares.without_locations - shares.impossible;
  uint64_t all_ranges = ranges.used + ranges.without_locations + ranges.impossible;
  shares.without_locations += placed * ratio(ranges.without_locations, all_ranges);
  shares.impossible += placed * ratio(ranges.impossible, all_ranges);
  return shares;
}

} // namespace

Result<GeneratedProfile> generate_profile(const std::filesystem::path &binary_path,
                                          const std::vector<std::filesystem::path> &recordings,
                                          const GenerateOptions &options) {
  SPROF_TRY(binary::Binary binary,
            binary::Binary::open(binary_path, {.debug_file = options.debug_file,
                                               .dwp_file = options.dwp_file,
                                               .files = options.files}));
  SPROF_TRY(recording::AddressCounts recorded,
            recording::count_addresses(identify(binary), recordings, options));

  recording::ExecutionCounts counts = recording::count_branch_records(binary, recorded);
  SPROF_TRY(recording::InferredCounts inferred, recording::infer_counts(binary, recorded));
  llvm::append_range(counts.ranges, inferred.counts.ranges);
  llvm::append_range(counts.branches, inferred.counts.branches);

  SPROF_TRY(
      recording::MadeProfile made,
      recording::make_profile(
          binary, counts, {.symbol_list = options.symbol_list, .describe = options.descriptions}));
  LeftOut left_out = account_for(recorded.report.samples_in_binary, inferred.unplaced, made.ranges);
  if (left_out.impossible > kImpossibleShareToRefuse)
    return Error{ErrorCode::Incompatible, describe_misfit(left_out.impossible), binary.path()};
  if (left_out.impossible > kImpossibleShareToWarn)
    made.warnings.push_back(binary.path() + ": " + describe_misfit(left_out.impossible));
  if (made.profile.function_count() == 0)
    return Error{ErrorCode::Incompatible,
                 "no sample is in code that has line tables; record for longer, and check that the "
                 "busy code was compiled with -gline-tables-only or -g",
                 binary.path()};
  return GeneratedProfile{.profile = std::move(made.profile),
                          .format = made.format,
                          .recordings = std::move(recorded.report),
                          .share_without_locations = left_out.without_locations,
                          .share_impossible = left_out.impossible,
                          .warnings = std::move(made.warnings)};
}

} // namespace sprof
