#include "sprof/generate.h"

#include "recording/count/count_addresses.h"
#include "recording/profile/branch_records.h"
#include "recording/profile/make_profile.h"
#include "recording/timer/infer_counts.h"

#include <llvm/ADT/STLExtras.h>

namespace sprof {
namespace {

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

Result<GeneratedProfile> generate_profile(const std::filesystem::path &path,
                                          const std::vector<std::filesystem::path> &recordings,
                                          const GenerateOptions &options) {
  SPROF_TRY(binary::Binary binary, binary::Binary::open(path, {.debug_file = options.debug_file,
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
                          .share_impossible = share(made.ranges.impossible, made.ranges),
                          .warnings = std::move(made.warnings)};
}

} // namespace sprof
