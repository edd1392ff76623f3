#include "matcher/graph/pairing.h"

#include "matcher/weights.h"

namespace sprof::matcher {

Pairing::Pairing(const Graphs &graphs) : graphs_(graphs) {
  const OldGraph &old_graph = graphs.old_graph;
  clear();
  for (auto [old_id, new_id] : graphs.settled)
    add(pair_of(old_id, new_id, {.reviewed = true}, 0));
  for (OldId id : old_graph.ids())
    if (old_graph.namesakes[id] && !is_paired(id) && !graphs.doubted.has(id))
      add_namesake(id);
}

void Pairing::clear() {
  size_t count = graphs_.old_graph.size();
  pairs_ = {};
  pairs_.reserve(count);
  first_pairs_.resize(count);
  first_successors_.resize(count);
  is_split_ = old_is_paired_ = IdVector<OldId, bool>(count);
  splits_.clear();
  new_is_paired_ = IdVector<NewId, bool>(graphs_.new_graph.size());
}

Pair Pairing::pair_of(OldId old_id, NewId new_id, Evidence evidence, float score) const {
  bool is_namesake = graphs_.old_graph.namesakes[old_id] == new_id;
  bool respelt = is_namesake && graphs_.derived.respelt.contains(old_id);
  return {old_id, new_id, !is_namesake || respelt, evidence, score, respelt};
}

void Pairing::add_namesake(OldId id) {
  add(pair_of(id, *graphs_.old_graph.namesakes[id], {.name = true}, weights::kRespelt));
}

void Pairing::add_remaining_namesakes() {
  const OldGraph &old_graph = graphs_.old_graph;
  IdVector<NewId, bool> is_taken(graphs_.new_graph.size());
  for (const Pair &pair : pairs_)
    if (pair.suggests_edit())
      is_taken[pair.new_id] = true;
  for (OldId id : old_graph.ids()) {
    std::optional<NewId> namesake = old_graph.namesakes[id];
    if (!namesake || is_paired(id))
      continue;
    if (is_taken[*namesake])
      add({.old_id = id, .new_id = *namesake, .displaced = true});
    else
      add_namesake(id);
  }
}

void Pairing::take_as_one_build() {
  is_one_build_ = true;
  clear();
  add_remaining_namesakes();
}

void Pairing::add(const Pair &pair) {
  add_with_versions(pair);
  for (OldId follower : graphs_.derived.followers_of(pair.old_id)) {
    bool is_reviewed =
        std::ranges::binary_search(graphs_.settled, follower, {}, &ReviewedPair::old_id) ||
        std::ranges::binary_search(graphs_.forbidden, ReviewedPair{follower, pair.new_id});
    Pair same = pair;
    same.old_id = follower;
    same.renamed = true;
    same.respelt = !pair.suggests_edit();
    if (!is_reviewed)
      add_with_versions(same);
  }
}

void Pairing::add_with_versions(const Pair &pair) {
  add_one(pair);
  for (OldId version : graphs_.old_graph.other_versions[pair.old_id]) {
    Pair same = pair;
    same.old_id = version;
    add_one(same);
  }
}

void Pairing::add_one(const Pair &pair) {
  OldId id = pair.old_id;
  PairId added = pairs_.add(pair);
  if (is_paired(id)) {
    Split &split =
        splits_.try_emplace(id, Split{{first_pairs_[id]}, {first_successors_[id]}}).first->second;
    split.pairs.insert(split.pairs.begin() + 1, added);
    split.successors.insert(split.successors.begin() + 1, pair.new_id);
    is_split_[id] = true;
  } else {
    first_pairs_[id] = added;
    first_successors_[id] = pair.new_id;
    old_is_paired_[id] = true;
  }
  if (pair.renamed || !graphs_.new_graph.also_recorded[pair.new_id])
    new_is_paired_[pair.new_id] = true;
}

std::optional<NewId> Pairing::successor_among(OldId callee, std::span<const NewCall> calls) const {
  for (NewId successor : successors_of(callee))
    if (has_callee(calls, successor))
      return successor;
  return std::nullopt;
}

bool Pairing::has(OldId old_id, NewId new_id) const {
  return std::ranges::count(successors_of(old_id), new_id) != 0;
}

} // namespace sprof::matcher
