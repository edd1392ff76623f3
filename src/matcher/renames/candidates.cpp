#include "matcher/renames/candidates.h"

#include "matcher/weights.h"
#include "support/for_each_index.h"
#include "support/hash.h"

#include <llvm/ADT/SmallVector.h>

#include <array>

namespace sprof::matcher {
namespace {

/// Keys, each with a function that has it.
using Entries = std::vector<std::pair<uint64_t, NewId>>;

/// A hash of a part of a name, and how alike two names are that have it in common.
struct NameKey {
  uint64_t key;
  NameLikeness::Level level;
};

/// From the most telling to the least. The name must be known.
auto name_keys(const NameForm &form) {
  uint64_t decorations = 0;
  for (Word word : form.decorations)
    decorations = hash_combine(decorations, word);
  auto keys = std::to_array<NameKey>({{form.whole_hash + decorations, NameLikeness::Same},
                                      {form.whole_hash, NameLikeness::Same},
                                      {form.original_hash, NameLikeness::Same},
                                      {form.instance_hash, NameLikeness::SameInstance},
                                      {form.path_hash, NameLikeness::SamePath},
                                      {form.base, NameLikeness::SameBase}});
  // All kinds of key share one index.
  for (size_t kind = 0; kind < keys.size(); kind++)
    keys[kind].key = hash_combine(hash_number(kind), keys[kind].key);
  return keys;
}

bool nominates(NameKey name, const Policy &policy) {
  return name.level >= NameLikeness::SameInstance || policy.nominates_siblings;
}

/// A hash of the checksums or else of the line offsets, unless the body is too small to tell.
template <class CallType>
std::optional<uint64_t> outline_key(const Body<CallType> &body, bool probes) {
  uint64_t key = 0;
  if (probes && !body.checksums.empty()) {
    for (uint64_t checksum : body.checksums.all())
      key = hash_combine(key, checksum);
    return key;
  }
  if (body.lines.size() < weights::kMinDistinctiveLines)
    return std::nullopt;
  for (const Line &line : body.lines)
    if (!is_wrapped_offset(line.location, probes))
      key = hash_combine(key, line.location.key());
  return key;
}

/// Equal for functions that have_same_operations().
std::optional<uint64_t> content_key(const Description *code) {
  if (!code || !has_operations(*code))
    return std::nullopt;
  return hash_combine(hash_combine(code->digest, code->size()), code->successors.size());
}

template <class Id> std::array<std::optional<uint64_t>, 2> body_keys(Id id, const Graphs &graphs) {
  const auto &graph = graphs.graph_of(id);
  return {outline_key(graph.bodies[id], graphs.probes), content_key(graph.descriptions[id].get())};
}

/// The part of `neighbours` that is among `ids`. `inverse` has the same links the other way.
Neighbours<NewId> neighbours_among(std::span<const NewId> ids, const Neighbours<NewId> &neighbours,
                                   const Neighbours<NewId> &inverse, size_t count) {
  return {count, [&](auto &&add) {
            for (NewId id : ids)
              for (NewId other : inverse[id])
                if (neighbours[other].size() <= weights::kMaxNeighbours)
                  add(other, id);
          }};
}

} // namespace

Candidates::Candidates(const SearchState &state, std::span<const NewId> ids)
    : state_(state), limit_(state.options.limits.max_candidates) {
  const NewGraph &graph = state.graphs.new_graph;
  index_by_keys(ids);
  run_side_by_side(
      ids.size(), state.options.threads,
      [&] { indexed_callees_ = neighbours_among(ids, graph.callees, graph.callers, graph.size()); },
      [&] {
        indexed_callers_ = neighbours_among(ids, graph.callers, graph.callees, graph.size());
      });
  if (state.graphs.policy.compares_heat)
    choose_hottest(ids);
}

void Candidates::index_by_keys(std::span<const NewId> ids) {
  const Graphs &graphs = state_.graphs;
  std::vector<PerWorker<Entries>> found(worker_count(ids.size(), state_.options.threads));
  for_each_index(ids.size(), found, [&](size_t i, Entries &entries) {
    if (const NameForm &form = state_.names.form(ids[i]); form.is_known())
      for (NameKey name : name_keys(form))
        if (nominates(name, graphs.policy))
          entries.emplace_back(name.key, ids[i]);
    for (std::optional<uint64_t> key : body_keys(ids[i], graphs))
      if (key)
        entries.emplace_back(*key, ids[i]);
  });
  std::vector<std::pair<uint32_t, NewId>> numbered;
  key_numbers_.reserve(ids.size());
  for (const Entries &entries : found)
    for (auto [key, id] : entries)
      numbered.emplace_back(number_key(key), id);
  by_key_ = Groups<NewId>(keys_.size(), [&](auto &&place) {
    for (auto [number, id] : numbered)
      place(number, id);
  });
}

uint32_t Candidates::number_key(uint64_t key) {
  auto next = static_cast<uint32_t>(keys_.size());
  uint32_t number =
      key_numbers_.insert(key, next, [&](uint32_t other) { return keys_[other] == key; });
  if (number == next)
    keys_.push_back(key);
  return number;
}

void Candidates::choose_hottest(std::span<const NewId> ids) {
  auto heat_of = [&](NewId id) { return state_.graphs.new_graph.heat[id]; };
  std::ranges::copy_if(ids, std::back_inserter(hottest_),
                       [&](NewId id) { return heat_of(id) > weights::kNotableHeat; });
  std::ranges::sort(hottest_, std::greater(), heat_of);
  if (hottest_.size() <= limit_)
    return;
  float too_cold = heat_of(hottest_[limit_]);
  std::erase_if(hottest_, [&](NewId id) { return heat_of(id) <= too_cold; });
}

/// None if there are too many.
std::span<const NewId> Candidates::functions_with(uint64_t key) const {
  std::optional<uint32_t> number =
      key_numbers_.find(key, [&](uint32_t other) { return keys_[other] == key; });
  return number && by_key_[*number].size() <= limit_ ? by_key_[*number] : std::span<const NewId>();
}

/// Returns whether an unpaired function has the same name under the rules. Nothing that shares less
/// of the name can beat that one.
bool Candidates::add_by_name(OldId id, std::vector<NewId> &found) const {
  const NameForm &form = state_.names.form(id);
  if (!form.is_known())
    return false;
  bool has_same_name = false;
  for (NameKey name : name_keys(form)) {
    bool is_whole_name = name.level == NameLikeness::Same;
    if ((has_same_name && !is_whole_name) || !nominates(name, state_.graphs.policy))
      break;
    for (NewId other : functions_with(name.key)) {
      found.push_back(other);
      has_same_name |= is_whole_name && state_.pairing.awaits_rename(other);
    }
  }
  return has_same_name;
}

/// Adds the unpaired neighbours of the `known` functions. If those are too many, it tries again
/// with only the known functions that have few, since these say the most.
void Candidates::add_neighbours(std::span<const NewId> known, const Neighbours<NewId> &neighbours,
                                std::vector<NewId> &found) const {
  auto awaits_rename = [&](NewId id) { return state_.pairing.awaits_rename(id); };
  llvm::SmallVector<NewId, 64> group;
  for (size_t most_of_one : {limit_, limit_ / weights::kCrowdedNeighboursDivisor, size_t{1}}) {
    group.clear();
    for (NewId id : known) {
      size_t size_before = group.size();
      std::ranges::copy_if(neighbours[id], std::back_inserter(group), awaits_rename);
      if (group.size() - size_before > most_of_one)
        group.resize(size_before);
    }
    sort_unique(group);
    if (group.size() <= limit_) {
      found.insert(found.end(), group.begin(), group.end());
      return;
    }
  }
}

bool Candidates::has_decisive_vote(const Neighbourhood &old_function) const {
  if (!state_.graphs.policy.trusts_unedited_callers || old_function.caller_changed ||
      old_function.votes.size() != 1)
    return false;
  const SummedVote &vote = old_function.votes[0];
  return vote.strength >= weights::kDecisiveVote && state_.pairing.awaits_rename(vote.new_id);
}

bool Candidates::is_among_hottest(OldId id) const {
  const Graphs &graphs = state_.graphs;
  return !hottest_.empty() && graphs.old_graph.heat[id] > graphs.new_graph.heat[hottest_.back()] -
                                                              weights::kHotCandidateSlack;
}

std::vector<NewId> Candidates::of(const Neighbourhood &old_function) const {
  const Graphs &graphs = state_.graphs;
  OldId id = old_function.old_id;
  std::vector<NewId> found;
  found.reserve(old_function.votes.size());
  for (const SummedVote &vote : old_function.votes)
    found.push_back(vote.new_id);

  bool has_same_name = add_by_name(id, found);
  if (std::optional<NewId> namesake = graphs.old_graph.namesakes[id])
    found.push_back(*namesake);
  if (std::span<const NewId> family = graphs.doubted.family_of(id); family.size() <= limit_)
    found.insert(found.end(), family.begin(), family.end());
  if (!has_same_name || graphs.doubted.has(id)) {
    for (std::optional<uint64_t> key : body_keys(id, graphs))
      if (key)
        std::ranges::copy(functions_with(*key), std::back_inserter(found));
    if (!has_decisive_vote(old_function)) {
      add_neighbours(old_function.callers_with_lost_call, indexed_callees_, found);
      add_neighbours(old_function.callees, indexed_callers_, found);
      if (is_among_hottest(id))
        found.insert(found.end(), hottest_.begin(), hottest_.end());
    }
  }
  sort_unique(found);
  return found;
}

} // namespace sprof::matcher
