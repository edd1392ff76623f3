#include "matcher/renames/votes.h"

#include "matcher/weights.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace sprof::matcher {
namespace {

/// Whether the line before or after `from`, which has a move, moved by the same distance. The start
/// of the function counts as a line that stayed.
bool moved_with_neighbour(std::span<const Move> moves, Location from) {
  auto shift_of = [](const Move &move) { return int64_t{move.to.line} - move.from.line; };
  auto line = std::ranges::equal_range(moves, from.line, {},
                                       [](const Move &move) { return move.from.line; });
  int64_t shift = shift_of(line.front());
  int64_t shift_before = line.begin() == moves.begin() ? 0 : shift_of(*(line.begin() - 1));
  return shift == shift_before || (line.end() != moves.end() && shift == shift_of(*line.end()));
}

class VoteCaster {
public:
  VoteCaster(const BodyComparison &comparison, const Placement &placement)
      : comparison_(comparison), placement_(placement) {}

  std::vector<Vote> run() && {
    for_each_run(comparison_.old_body.calls, &OldCall::location,
                 [&](std::span<const OldCall> calls) { vote_on_site(calls); });
    std::ranges::sort(votes_);
    return std::move(votes_);
  }

private:
  void vote_on_site(std::span<const OldCall> old_calls) {
    Location from = old_calls[0].location;
    std::span<const NewCall> new_calls;
    if (std::optional<Location> to = placement_.place_of(from))
      new_calls = comparison_.new_body.calls_at(*to);
    if (has_indirect(new_calls))
      return;
    find_changed_callees(old_calls, new_calls);
    if (lost_.empty())
      return;

    if (!comparison_.is_wrapped(from))
      for (const OldCall *call : lost_)
        votes_.push_back({call->callee, std::nullopt, 0, call->count});
    size_t changed = std::max(lost_.size(), gained_.size());
    if (gained_.empty() || changed > weights::kMaxChangedCalleesAtSite)
      return;
    float strength = strength_at(from) * (changed == 1 ? 1 : weights::kAmbiguousVote);
    for (const OldCall *call : lost_)
      for (NewId callee : gained_)
        votes_.push_back({call->callee, callee, strength, call->count,
                          kind_of(*call, std::max(old_calls.size(), new_calls.size()))});
  }

  CallKind kind_of(const OldCall &call, size_t callees) const {
    if (comparison_.pairing.graphs().policy.calls_are_exact || call.was_inlined())
      return CallKind::Direct;
    return callees == 1 ? CallKind::Unknown : CallKind::Indirect;
  }

  void find_changed_callees(std::span<const OldCall> old_calls,
                            std::span<const NewCall> new_calls) {
    const Pairing &pairing = comparison_.pairing;
    lost_.clear();
    kept_.clear();
    gained_.clear();
    for (const OldCall &call : old_calls) {
      size_t kept_before = kept_.size();
      for (NewId successor : pairing.successors_of(call.callee))
        if (has_callee(new_calls, successor))
          kept_.push_back(successor);
      if (kept_.size() == kept_before)
        lost_.push_back(&call);
    }
    std::ranges::sort(kept_);
    for (const NewCall &call : new_calls)
      if (!std::ranges::binary_search(kept_, *call.callee) || pairing.awaits_rename(*call.callee))
        gained_.push_back(*call.callee);
  }

  float strength_at(Location from) const {
    if (placement_.unchanged && comparison_.pairing.graphs().policy.trusts_unedited_callers)
      return weights::kUneditedCallerVote;
    if (placement_.unchanged || moved_with_neighbour(placement_.moves, from))
      return weights::kMovedWithNeighbourVote;
    return weights::kLoneCallVote;
  }

  const BodyComparison &comparison_;
  const Placement &placement_;
  std::vector<Vote> votes_;
  /// Of the site at hand: the old calls that are not made there, the new callees that are
  /// successors of old ones, and those that may still be a new name.
  llvm::SmallVector<const OldCall *> lost_;
  llvm::SmallVector<NewId> kept_;
  llvm::SmallVector<NewId> gained_;
};

} // namespace

std::vector<Vote> cast_votes(const BodyComparison &comparison, const Placement &placement) {
  return VoteCaster(comparison, placement).run();
}

} // namespace sprof::matcher
