#include "matcher/result/decide.h"

#include "matcher/result/follow_calls.h"
#include "matcher/result/joined_helpers.h"
#include "matcher/result/portions.h"
#include "matcher/result/queries.h"
#include "matcher/result/shared_records.h"
#include "matcher/result/unpaired.h"
#include "matcher/weights.h"
#include "support/for_each_index.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

std::vector<Extraction> find_helpers(const BodyComparison &comparison, Placement &placement) {
  std::vector<Extraction> found;
  if (comparison.has_comparable_blocks())
    found = extract_by_content(comparison, placement);
  return found.empty() ? find_extractions(comparison, placement) : found;
}

void place_locations(const SearchState &state, bool likely_edited, SuccessorDecision &successor) {
  BodyComparison comparison = state.compare_bodies(successor.pair);
  comparison.likely_edited |= likely_edited;
  successor.placement =
      successor.pair.displaced ? Placement{.unchanged = false} : locate(comparison);
  if (!successor.pair.displaced && !comparison.is_same_code() && !successor.placement.is_distrusted)
    successor.extractions = find_helpers(comparison, successor.placement);
  successor.freshness = freshness_of(comparison, successor.pair.new_id, successor.placement);
  successor.redirects = find_redirects(comparison, successor.placement, successor.extractions);
}

bool is_widely_edited(const SearchState &state, std::span<const SuccessorDecision> successors) {
  const Graphs &graphs = state.graphs;
  auto compared = std::ranges::count_if(state.pairing.all(), [&](const Pair &pair) {
    return graphs.old_graph.has_body(pair.old_id) && graphs.new_graph.has_body(pair.new_id);
  });
  auto edited =
      static_cast<size_t>(std::ranges::count_if(successors, [](const SuccessorDecision &successor) {
        return !successor.placement.unchanged;
      }));
  return edited >= weights::kMinEditedFunctions &&
         double(edited) >= weights::kMinEditedShare * double(compared);
}

void place_all_locations(const SearchState &state, std::span<SuccessorDecision> successors) {
  unsigned threads = state.options.threads;
  for_each_index(successors.size(), threads,
                 [&](size_t i) { place_locations(state, /*likely_edited=*/false, successors[i]); });
  // A probe's checksum leaves no doubt, and a renamed function counted as edited the first time.
  if (state.graphs.probes || !is_widely_edited(state, successors))
    return;
  for_each_index(successors.size(), threads, [&](size_t i) {
    if (successors[i].placement.unchanged && !successors[i].pair.renamed)
      place_locations(state, /*likely_edited=*/true, successors[i]);
  });
}

} // namespace

Decisions decide(const SearchState &state, const IdVector<OldId, bool> &used) {
  const OldGraph &old_graph = state.graphs.old_graph;
  Decisions decisions{.graphs = state.graphs,
                      .fates = {old_graph.size(), Fate::Unused},
                      .rules = state.names.rules().describe()};
  decisions.successors =
      room_for<SuccessorDecision>(state.pairing.all().size(), state.options.threads);
  decisions.first_successors.reserve(old_graph.size());
  std::vector<OldId> unpaired;
  for (OldId id : old_graph.ids()) {
    decisions.first_successors.add(static_cast<uint32_t>(decisions.successors.size()));
    if (!used[old_graph.main_versions[id]])
      continue;
    if (state.pairing.is_paired(id))
      decisions.fates[id] = Fate::Matched;
    else if (old_graph.is_main_version(id))
      unpaired.push_back(id);
    for (PairId pair : state.pairing.pairs_of(id))
      decisions.successors.push_back({state.pairing[pair]});
  }

  place_all_locations(state, decisions.successors);
  divide_shared_records(state, decisions.successors);
  assign_portions(decisions);
  decide_unpaired(state, unpaired, decisions);
  for (OldId id : unpaired)
    for (OldId version : old_graph.other_versions[id])
      decisions.fates[version] = decisions.fates[id];
  join_helpers(state, decisions);
  // Only the whole program shows that nothing calls a function in place of a call that is gone.
  if (state.graphs.is_whole && state.graphs.describes_program)
    follow_calls(state, decisions);
  resolve_queries(state, decisions);
  return decisions;
}

} // namespace sprof::matcher
