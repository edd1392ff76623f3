#include "bisect/search.h"

#include "support/stable_hash.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

namespace sprof {
namespace {

// Each skip costs a run, so after this many for one step the suspects are left undivided.
constexpr size_t kMaxSkips = 12;
// A few suspects can be divided in fewer ways than that, so the draws need a limit of their own.
constexpr uint64_t kMaxDraws = 200;

SuspectSet united(const SuspectSet &a, const SuspectSet &b) {
  SuspectSet all;
  std::ranges::set_union(a, b, std::back_inserter(all));
  return all;
}

SuspectSet without(const SuspectSet &a, const SuspectSet &b) {
  SuspectSet rest;
  std::ranges::set_difference(a, b, std::back_inserter(rest));
  return rest;
}

// Draw 0 is the first half. The others toss a coin for each suspect, so that whatever made one
// trial impossible is unlikely to be in the next.
SuspectSet draw_half(const SuspectSet &suspects, uint64_t draw) {
  SuspectSet half = suspects;
  if (draw == 0)
    half.resize(half.size() / 2);
  else
    std::erase_if(half, [&](uint32_t suspect) { return stable_combine(draw, suspect) % 2 == 0; });
  return half;
}

struct TestedHalf {
  SuspectSet half;
  bool fails = false;
};

/// Tests a part of `suspects` together with `base`. Empty if every trial was skipped.
Result<std::optional<TestedHalf>> test_half(const SuspectSet &base, const SuspectSet &suspects,
                                            const SetTest &test) {
  std::set<SuspectSet> skipped;
  for (uint64_t draw = 0; draw < kMaxDraws && skipped.size() < kMaxSkips; draw++) {
    SuspectSet half = draw_half(suspects, draw);
    if (half.empty() || half.size() == suspects.size())
      continue;
    SPROF_TRY(Outcome outcome, test(united(base, half)));
    if (outcome != Outcome::Skip)
      return TestedHalf{std::move(half), outcome == Outcome::Fail};
    skipped.insert(std::move(half));
  }
  return std::nullopt;
}

/// With the culprits so far, `passing` passes, and fails if `needed` is added.
struct Boundary {
  SuspectSet passing;
  /// One suspect, unless trials were skipped.
  SuspectSet needed;
};

/// Requires that `culprits` pass alone, and fail together with `suspects`.
Result<Boundary> find_boundary(const SuspectSet &culprits, SuspectSet suspects,
                               const SetTest &test) {
  Boundary boundary{.passing = {}, .needed = std::move(suspects)};
  while (boundary.needed.size() > 1) {
    SPROF_TRY(std::optional<TestedHalf> tested,
              test_half(united(culprits, boundary.passing), boundary.needed, test));
    if (!tested)
      break;
    if (tested->fails) {
      boundary.needed = std::move(tested->half);
    } else {
      boundary.passing = united(boundary.passing, tested->half);
      boundary.needed = without(boundary.needed, tested->half);
    }
  }
  return boundary;
}

Result<FailingSet> find_cause(SuspectSet suspects, const SetTest &test) {
  FailingSet cause;
  for (Outcome alone = Outcome::Pass; alone == Outcome::Pass;) {
    SPROF_TRY(Boundary boundary, find_boundary(cause.members, std::move(suspects), test));
    cause.members = united(cause.members, boundary.needed);
    SPROF_TRY(alone, test(cause.members));
    cause.is_exact &= boundary.needed.size() == 1 && alone != Outcome::Skip;
    suspects = std::move(boundary.passing);
  }
  return cause;
}

} // namespace

Result<SearchResult> find_causes(SuspectSet suspects, const SetTest &test) {
  SearchResult result{.causes = {}, .rest = std::move(suspects)};
  Outcome of_rest = Outcome::Fail;
  while (of_rest == Outcome::Fail) {
    SPROF_TRY(FailingSet cause, find_cause(result.rest, test));
    result.rest = without(result.rest, cause.members);
    result.causes.push_back(std::move(cause));
    SPROF_TRY(of_rest, test(result.rest));
  }
  result.rest_passes = of_rest == Outcome::Pass;
  return result;
}

uint64_t hash_of(const SuspectSet &set) {
  uint64_t hash = set.size();
  for (uint32_t suspect : set)
    hash = stable_combine(hash, suspect);
  return hash;
}

} // namespace sprof
