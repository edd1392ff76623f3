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

bool is_described_by(OldId old_id, NewId new_id, const Graphs &graphs) {
  return are_same_code(graphs.old_graph.descriptions[old_id].get(),
                       graphs.new_graph.descriptions[new_id].get());
}

/// Whether descriptions show that most of the profile fits this code, and no function that they
/// describe has just another name.
bool is_described_as_fresh(const SearchState &state) {
  const IdVector<PairId, Pair> &pairs = state.pairing.all();
  const OldGraph &graph = state.graphs.old_graph;
  double all = 0;
  double unedited = 0;
  for (OldId id : graph.ids()) {
    auto samples = double(graph.bodies[id].samples());
    all += samples;
    if (std::optional<NewId> namesake = graph.namesakes[id];
        namesake && is_described_by(id, *namesake, state.graphs))
      unedited += samples;
  }
  auto is_only_renamed = [&](const Pair &pair) { return pair.evidence.content; };
  return unedited > weights::kMinExplainedShare * all &&
         std::ranges::none_of(pairs, is_only_renamed);
}

/// A caller whose description is as it was has not changed its call, and does not count. But a
/// description has only the base name of a callee.
bool has_calling_namesake(const Pair &pair, const Graphs &graphs) {
  bool is_same_callee = hash_callee(graphs.old_graph.names[pair.old_id]) ==
                        hash_callee(graphs.new_graph.names[pair.new_id]);
  return std::ranges::any_of(graphs.old_graph.callers[pair.old_id], [&](OldId caller) {
    std::optional<NewId> namesake = graphs.old_graph.namesakes[caller];
    return namesake &&
           std::ranges::binary_search(graphs.new_graph.callers[pair.new_id], *namesake) &&
           (is_same_callee || !is_described_by(caller, *namesake, graphs));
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
         (leaves_most_unpaired(state.pairing) || pairs_only_instances(state) ||
          is_described_as_fresh(state)) &&
         std::ranges::none_of(pairs, [&](const Pair &pair) { return shows_change(pair, state); });
}

} // namespace sprof::matcher
