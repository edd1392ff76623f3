#include "matcher/renames/splits.h"

#include "matcher/weights.h"
#include "support/for_each_index.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

// A linker that folds identical code makes even a fresh profile call one live function for another.
// So a function that may still exist gives up samples only if its caller has changed.
bool is_eligible(OldId old_id, NewId new_id, bool caller_changed, const SearchState &state) {
  const Graphs &graphs = state.graphs;
  const OldGraph &old_graph = graphs.old_graph;
  if (!old_graph.has_body(old_id) || !graphs.new_graph.has_body(new_id) ||
      state.pairing.has(old_id, new_id))
    return false;

  std::optional<NewId> successor = state.pairing.main_successor(old_id);
  if (bool is_join = !successor; is_join)
    return old_graph.renamable[old_id] && (caller_changed || !old_graph.may_live_elsewhere[old_id]);
  bool is_settled = std::ranges::binary_search(graphs.settled, old_id, {}, &ReviewedPair::old_id);
  if (!graphs.policy.finds_splits || is_settled || !graphs.new_graph.renamable[new_id])
    return false;
  return caller_changed || successor != old_graph.namesakes[old_id];
}

/// Whether something besides the caller's vote speaks for the pair. Wrappers of one function have
/// the same callees, so those count only if the call is known to have been edited.
bool is_confirmed(const ScoredPair &pair, const Neighbourhood &old_function, const Graphs &graphs) {
  const Evidence &evidence = pair.evidence;
  bool old_name_is_gone = !graphs.old_graph.namesakes[pair.old_id];
  bool call_was_edited = old_function.caller_changed || (evidence.position && old_name_is_gone);
  return shows_same_body(evidence) || evidence.rule || (evidence.callees && call_was_edited);
}

std::vector<ScoredPair> further_pairs_of(OldId id, const SearchState &state,
                                         const Objections &objections) {
  Neighbourhood old_function = neighbourhood_of(id, state);
  std::vector<ScoredPair> found;
  for (const SummedVote &vote : old_function.votes) {
    if (!is_eligible(id, vote.new_id, old_function.caller_changed, state))
      continue;
    ScoredPair pair = score_pair(old_function, vote.new_id, state);
    if (pair.score >= weights::kMinSplitOrJoinScore &&
        is_confirmed(pair, old_function, state.graphs) && !objections.to(pair, old_function))
      found.push_back(pair);
  }
  std::ranges::sort(found, [&](const ScoredPair &a, const ScoredPair &b) {
    return ranks_higher(a, b, state.graphs);
  });
  return found;
}

} // namespace

std::vector<ScoredPair> find_splits_and_joins(SearchState &state, const Objections &objections) {
  std::vector<OldId> old_ids;
  std::vector<NewId> new_ids;
  for (PairId caller : state.votes.ids()) {
    for (const Vote &vote : state.votes[caller].votes) {
      if (vote.new_callee &&
          is_eligible(vote.old_callee, *vote.new_callee, state.has_changed(caller), state)) {
        old_ids.push_back(vote.old_callee);
        new_ids.push_back(*vote.new_callee);
      }
    }
  }
  sort_unique(old_ids);
  state.names.parse(old_ids, new_ids);

  std::vector<std::vector<ScoredPair>> by_function(old_ids.size());
  for_each_index(old_ids.size(), state.options.threads, [&](size_t i) {
    by_function[i] = further_pairs_of(old_ids[i], state, objections);
  });
  std::vector<ScoredPair> found;
  for (const std::vector<ScoredPair> &pairs : by_function)
    found.insert(found.end(), pairs.begin(), pairs.end());
  return found;
}

} // namespace sprof::matcher
