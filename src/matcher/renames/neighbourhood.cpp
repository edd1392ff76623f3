#include "matcher/renames/neighbourhood.h"

#include "matcher/weights.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace sprof::matcher {
namespace {

/// Like the probabilities of independent events, votes approach 1 without reaching it. They are
/// sorted first, so that rounding does not depend on the order of the callers.
std::vector<SummedVote> sum_votes(llvm::SmallVectorImpl<Vote> &votes) {
  std::ranges::sort(votes);
  std::vector<SummedVote> sums;
  for (const Vote &vote : votes) {
    if (sums.empty() || sums.back().new_id != vote.new_callee)
      sums.push_back({*vote.new_callee});
    SummedVote &sum = sums.back();
    sum.strength += (1 - sum.strength) * vote.strength * weights::kVoteTrust;
    add_to(sum.count, vote.count);
    sum.kind = std::min(sum.kind, vote.kind);
  }
  return sums;
}

void add_callers(const SearchState &state, Neighbourhood &found) {
  std::span<const OldId> callers = state.graphs.old_graph.callers[found.old_id];
  found.callers.reserve(callers.size());
  llvm::SmallVector<Vote> votes;
  for (OldId caller : callers) {
    for (auto [pair, successor] :
         llvm::zip(state.pairing.pairs_of(caller), state.pairing.successors_of(caller))) {
      bool has_body = state.graphs.new_graph.has_body(successor);
      if (has_body)
        found.callers.push_back(successor);
      for (const Vote &vote :
           std::ranges::equal_range(state.votes[pair].votes, found.old_id, {}, &Vote::old_callee)) {
        found.caller_changed |= state.has_changed(pair);
        if (vote.new_callee)
          votes.push_back(vote);
        else if (has_body)
          found.callers_with_lost_call.push_back(successor);
      }
    }
  }
  found.votes = sum_votes(votes);
  sort_unique(found.callers);
  sort_unique(found.callers_with_lost_call);
}

void add_callees(const SearchState &state, Neighbourhood &found) {
  std::span<const OldId> callees = state.graphs.old_graph.callees[found.old_id];
  found.callees.reserve(callees.size());
  for (OldId callee : callees) {
    if (callee == found.old_id)
      continue;
    if (std::optional<NewId> successor = state.pairing.main_successor(callee))
      found.callees.push_back(*successor);
    else
      found.unpaired_callees.push_back(state.names.base_names().of_old[callee]);
  }
  sort_unique(found.callees);
  std::ranges::sort(found.unpaired_callees);
}

} // namespace

Neighbourhood neighbourhood_of(OldId id, const SearchState &state) {
  Neighbourhood found{id};
  add_callers(state, found);
  add_callees(state, found);
  return found;
}

} // namespace sprof::matcher
