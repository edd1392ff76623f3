#include "recording/profile/branch_records.h"

namespace sprof::recording {

ExecutionCounts count_branch_records(const binary::Binary &binary, const AddressCounts &recorded) {
  ExecutionCounts counts;
  for (const PairCount &range : recorded.ranges) {
    std::optional<uint64_t> first = binary.address_of(range.from);
    std::optional<uint64_t> last = binary.address_of(range.to);
    if (first && last)
      counts.ranges.push_back({*first, *last, range.count});
  }
  for (const PairCount &branch : recorded.branches)
    if (std::optional<uint64_t> to = binary.address_of(branch.to))
      counts.branches.push_back({binary.address_of(branch.from), *to, branch.count});
  return counts;
}

} // namespace sprof::recording
