#include "matcher/renames/leftovers.h"

#include "matcher/locations/extraction.h"
#include "matcher/weights.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

/// Whether most of the samples under names that are gone are still without a pair.
bool leaves_most_unpaired(const Pairing &pairing) {
  const OldGraph &graph = pairing.graphs().old_graph;
  double gone = 0;
  double paired = 0;
  for (OldId id : graph.ids()) {
    if (!graph.renamable[id] || (graph.may_live_elsewhere[id] && !pairing.is_paired(id)))
      continue;
    auto samples = double(graph.bodies[id].samples());
    gone += samples;
    paired += pairing.is_paired(id) ? samples : 0;
  }
  return paired < weights::kMinExplainedShare * gone;
}

bool has_calling_namesake(const Pair &pair, const Graphs &graphs) {
  return std::ranges::any_of(graphs.old_graph.callers[pair.old_id], [&](OldId caller) {
    std::optional<NewId> namesake = graphs.old_graph.namesakes[caller];
    return namesake && std::ranges::binary_search(graphs.new_graph.callers[pair.new_id], *namesake);
  });
}

/// Whether all renames start from instances of a template that no caller supports. Instances have
/// the same body, and the old one may belong to a file that is not described.
bool pairs_only_instances(const SearchState &state) {
  return std::ranges::all_of(state.pairing.all(), [&](const Pair &pair) {
    const NameForm &old_form = state.names.form(pair.old_id);
    return !pair.suggests_edit() ||
           (old_form.is_instance && !pair.evidence.position && !pair.evidence.rule) ||
           (pair.evidence.position && !has_calling_namesake(pair, state.graphs));
  });
}

/// Whether a caller that kept its name calls the new function, and the bodies agree too.
bool is_shown_by_caller(const Pair &pair, const Pairing &pairing) {
  const Evidence &evidence = pair.evidence;
  bool bodies_agree = evidence.callees || shows_same_body(evidence);
  return evidence.position && bodies_agree && pairing.main_successor(pair.old_id) == pair.new_id &&
         has_calling_namesake(pair, pairing.graphs());
}

bool shows_change(const Pair &pair, const SearchState &state) {
  if (pair.suggests_edit())
    return pair.evidence.reviewed || is_shown_by_caller(pair, state.pairing);
  BodyComparison comparison = state.compare_bodies(pair);
  Placement placement = locate(comparison);
  return pair.displaced || !placement.unchanged || !find_extractions(comparison, placement).empty();
}

} // namespace

bool has_paired_only_leftovers(const SearchState &state) {
  const IdVector<PairId, Pair> &pairs = state.pairing.all();
  return std::ranges::any_of(pairs, &Pair::suggests_edit) &&
         (leaves_most_unpaired(state.pairing) || pairs_only_instances(state)) &&
         std::ranges::none_of(pairs, [&](const Pair &pair) { return shows_change(pair, state); });
}

} // namespace sprof::matcher
