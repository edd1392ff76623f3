#include "profile/running_sum.h"

#include "support/containers/pages.h"

namespace sprof {
namespace {

// The parts that wait take at most a third as much memory as the largest.
constexpr size_t kSizeRatio = 4;

bool is_worth_joining(Function larger, Function smaller) {
  return stored_size(larger) <= kSizeRatio * stored_size(smaller);
}

} // namespace

void RunningSum::add(Function part, VersionedBuilder &builder) {
  if (parts_.empty() || !is_worth_joining(*parts_.back(), part)) {
    parts_.emplace_back(part);
    return;
  }
  // The sum was last used an input ago, and has left the cache.
  prefetch_bytes(&data_of(*parts_.back()), stored_size(*parts_.back()));
  parts_.back().assign(sum_pair(*parts_.back(), part, builder));
  while (parts_.size() > 1 && is_worth_joining(*parts_[parts_.size() - 2], *parts_.back()))
    join_last_two(builder);
}

OwnedFunction RunningSum::take(VersionedBuilder &builder) {
  while (parts_.size() > 1)
    join_last_two(builder);
  OwnedFunction sum = std::move(parts_.back());
  parts_.clear();
  return sum;
}

void RunningSum::join_last_two(VersionedBuilder &builder) {
  OwnedFunction last = std::move(parts_.back());
  parts_.pop_back();
  parts_.back().assign(sum_pair(*parts_.back(), *last, builder));
}

} // namespace sprof
