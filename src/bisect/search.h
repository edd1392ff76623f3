// The search, which knows suspects only by number.
//
// A set stands for the profile that takes its members from the bad profile, and all else from the
// good one. The empty set passes, and the set of all fails. So some prefix of the suspects fails
// while the one before it passes, and a binary search finds it. Its last member is a culprit.
//
//   suspects  a b c d e f      {a..d} fails and {a..c} passes: d is a culprit
//   {d} passes                 so it needs one of a..c; search those, with d in every trial
//   {d, a, b} fails            and {d, a} passes: b is a culprit
//   {b, d} fails               so that is a whole cause
//   {a, c, e, f} passes        so there is no other
#pragma once

#include "sprof/bisect.h"

#include <cstdint>
#include <functional>
#include <vector>

namespace sprof {

/// Sorted.
using SuspectSet = std::vector<uint32_t>;

/// Must give one set the same outcome each time. It is asked about some sets repeatedly.
using SetTest = std::function<Result<Outcome>(const SuspectSet &set)>;

struct FailingSet {
  SuspectSet members;
  bool is_exact = true; ///< As in Cause.
};

struct SearchResult {
  std::vector<FailingSet> causes;
  /// The suspects that are in no cause.
  SuspectSet rest;
  /// If false, the trial of `rest` was skipped.
  bool rest_passes = false;
};

/// Requires that the empty set passes, and that `suspects` fails.
Result<SearchResult> find_causes(SuspectSet suspects, const SetTest &test);

/// The same in every run and release.
uint64_t hash_of(const SuspectSet &set);

} // namespace sprof
