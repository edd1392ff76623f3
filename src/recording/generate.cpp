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

double share(uint64_t part, const recording::RangeAccount &ranges) {
  auto all = static_cast<double>(ranges.used) + static_cast<double>(ranges.without_locations) +
             static_cast<double>(ranges.impossible);
  return all > 0 ? static_cast<double>(part) / all : 0;
}

} // namespace

Result<GeneratedProfile> generate_profile(const std::filesystem::path &binary_path,
                                          const std::vector<std::filesystem::path> &recordings,
                                          const GenerateOptions &options) {
  SPROF_TRY(binary::Binary binary, binary::Binary::open(binary_path, {.debug_file = options.debug_file,
                                                               .dwp_file = options.dwp_file,
                                                               .files = options.files}));
  SPROF_TRY(recording::AddressCounts recorded,
            recording::count_addresses(identify(binary), recordings, options));

  recording::ExecutionCounts counts = recording::count_branch_records(binary, recorded);
  SPROF_TRY(recording::ExecutionCounts inferred, recording::infer_counts(binary, recorded));
  llvm::append_range(counts.ranges, inferred.ranges);
  llvm::append_range(counts.branches, inferred.branches);

  SPROF_TRY(
      recording::MadeProfile made,
      recording::make_profile(
          binary, counts, {.symbol_list = options.symbol_list, .describe = options.descriptions}));
  double share_impossible = share(made.ranges.impossible, made.ranges);
  if (share_impossible > kImpossibleShareToRefuse)
    return Error{ErrorCode::Incompatible, describe_misfit(share_impossible), binary.path()};
  if (share_impossible > kImpossibleShareToWarn)
    made.warnings.push_back(binary.path() + ": " + describe_misfit(share_impossible));
  if (made.profile.function_count() == 0)
    return Error{ErrorCode::Incompatible,
                 "no sample is in code that has line tables; record for longer, and check that the "
                 "busy code was compiled with -gline-tables-only or -g",
                 binary.path()};
  return GeneratedProfile{.profile = std::move(made.profile),
                          .format = made.format,
                          .recordings = std::move(recorded.report),
                          .share_without_locations =
                              share(made.ranges.without_locations, made.ranges),
                          .share_impossible = share_impossible,
                          .warnings = std::move(made.warnings)};
}

} // namespace sprof
