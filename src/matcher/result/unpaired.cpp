#include "matcher/result/unpaired.h"

#include "support/for_each_index.h"

#include <algorithm>
#include <unordered_map>

namespace sprof::matcher {
namespace {

/// The function that a piece came from.
struct Parent {
  std::optional<OldId> old_id;
  /// The program has a function of this name, and has a body for it.
  bool exists = false;
  bool is_described = false;
};

using Parents = std::unordered_map<std::string_view, Parent>;

Parents find_parents(const Graphs &graphs, std::span<const OldId> pieces) {
  const OldGraph &old_graph = graphs.old_graph;
  const NewGraph &new_graph = graphs.new_graph;
  Parents parents;
  for (OldId id : pieces)
    parents.try_emplace(parent_symbol_of(old_graph.names[id].text()));
  if (parents.empty())
    return parents;

  auto note_exists = [&](Parent &parent, NewId id) {
    parent.exists = true;
    parent.is_described |= new_graph.has_body(id);
  };
  for (OldId id : old_graph.ids()) {
    if (auto parent = parents.find(old_graph.names[id].text()); parent != parents.end()) {
      parent->second.old_id = old_graph.main_versions[id];
      if (std::optional<NewId> namesake = old_graph.namesakes[id])
        note_exists(parent->second, *namesake);
    }
  }
  for (NewId id : new_graph.ids())
    if (auto parent = parents.find(new_graph.names[id].text()); parent != parents.end())
      note_exists(parent->second, id);
  return parents;
}

/// Empty if the parent has no successor with a name, or if the user has forbidden the result.
std::optional<RenamedPiece> follow_parent(OldId piece, OldId parent, const SearchState &state) {
  const Graphs &graphs = state.graphs;
  std::optional<NewId> successor = state.pairing.main_successor(parent);
  if (!successor || !graphs.new_graph.names[*successor].has_text())
    return std::nullopt;
  std::string_view old_name = graphs.old_graph.names[piece].text();
  std::string new_name = graphs.repaired_name(parent, *successor).str();
  new_name += old_name.substr(graphs.old_graph.names[parent].text().size());
  for (const NamePair &forbidden : state.options.reviewed.forbidden)
    if (forbidden.old_name == old_name && forbidden.new_name == new_name)
      return std::nullopt;
  double confidence = 0;
  for (PairId pair : state.pairing.pairs_of(parent))
    confidence = std::max(confidence, confidence_of(state.pairing[pair]));
  return RenamedPiece{parent, std::move(new_name), confidence};
}

/// Whether every call of the function was in code that has changed and no longer makes it.
bool all_calls_are_gone(OldId id, const SearchState &state) {
  Neighbourhood neighbours = neighbourhood_of(id, state);
  return neighbours.caller_changed &&
         neighbours.callers_with_lost_call.size() >= state.graphs.old_graph.callers[id].size();
}

Fate fate_on_its_own(OldId id, const SearchState &state) {
  const Graphs &graphs = state.graphs;
  bool may_be_undescribed =
      (graphs.old_graph.may_live_elsewhere[id] || graphs.old_graph.in_library[id]) &&
      (!graphs.policy.spans_all_files || state.pairing.is_one_build());
  return may_be_undescribed && !all_calls_are_gone(id, state) ? Fate::LivesElsewhere : Fate::Gone;
}

} // namespace

void decide_unpaired(const SearchState &state, std::span<const OldId> unpaired,
                     Decisions &decisions) {
  const OldGraph &old_graph = state.graphs.old_graph;
  std::vector<PerWorker<std::vector<OldId>>> found(
      worker_count(unpaired.size(), state.options.threads));
  for_each_index(unpaired.size(), found, [&](size_t i, std::vector<OldId> &pieces) {
    decisions.fates[unpaired[i]] = fate_on_its_own(unpaired[i], state);
    std::string_view name = old_graph.names[unpaired[i]].text();
    if (parent_symbol_of(name).size() != name.size())
      pieces.push_back(unpaired[i]);
  });
  std::vector<OldId> pieces;
  for (const std::vector<OldId> &more : found)
    pieces.insert(pieces.end(), more.begin(), more.end());

  Parents parents = find_parents(state.graphs, pieces);
  for (OldId id : pieces) {
    const Parent &parent = parents.at(parent_symbol_of(old_graph.names[id].text()));
    if (parent.exists) {
      decisions.fates[id] = parent.is_described ? Fate::ParentIsDescribed : Fate::LivesElsewhere;
    } else if (std::optional<RenamedPiece> piece =
                   parent.old_id ? follow_parent(id, *parent.old_id, state) : std::nullopt) {
      decisions.fates[id] = Fate::FollowsParent;
      decisions.pieces.emplace(id, std::move(*piece));
    }
  }
}

} // namespace sprof::matcher
