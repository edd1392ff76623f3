#include "matcher/graph/doubted_names.h"

#include "matcher/graph/body_fit.h"
#include "matcher/weights.h"
#include "names/numbered_names.h"
#include "support/for_each_index.h"

#include <algorithm>
#include <set>

namespace sprof::matcher {
namespace {

/// The families of one side.
template <class Id> struct Families {
  IdVector<Id, std::optional<uint64_t>> by_function;
  std::map<uint64_t, std::vector<Id>> members;

  template <class Graph> void find(const Graph &graph, unsigned threads) {
    by_function.resize(graph.size());
    for_each_index(graph.size(), threads, [&](size_t index) {
      auto id = static_cast<Id>(index);
      if (graph.is_used(id) && may_be_numbered(graph.names[id].text()))
        by_function[id] = sprof::family_of(graph.names[id].text());
    });
    for (Id id : graph.ids())
      if (std::optional<uint64_t> family = by_function[id])
        members[*family].push_back(id);
  }
};

class Doubter {
public:
  Doubter(unsigned threads, const Graphs &graphs)
      : threads_(threads), graphs_(graphs), old_graph_(graphs.old_graph),
        new_graph_(graphs.new_graph), may_be_numbered_(old_graph_.size()),
        is_misfit_(old_graph_.size()), has_misfit_(new_graph_.size()) {}

  DoubtedNames run() && {
    find_misfits();
    if (std::ranges::any_of(old_graph_.ids(), [&](OldId id) { return may_be_renumbered(id); }))
      doubt_families();
    doubt_plain_names();
    for (const auto &[id, family] : doubted_.old_functions)
      if (std::optional<NewId> namesake = old_graph_.namesakes[id])
        doubted_.namesakes.push_back(*namesake);
    sort_unique(doubted_.namesakes);
    return std::move(doubted_);
  }

private:
  /// The versions of a function may be different functions already, and a follower has no say.
  bool can_be_doubted(OldId id) const {
    return old_graph_.is_main_version(id) && old_graph_.other_versions[id].empty() &&
           !graphs_.derived.leaders.contains(id);
  }

  BodyFit fit(OldId old_id, NewId new_id) const {
    return fit_in_place(old_id, new_id, graphs_, [&](OldId callee) {
      return may_be_numbered_[callee] != 0 ? std::nullopt : old_graph_.namesakes[callee];
    });
  }

  void find_misfits() {
    for_each_index(old_graph_.size(), threads_, [&](size_t index) {
      auto id = static_cast<OldId>(index);
      may_be_numbered_[id] = may_be_numbered(old_graph_.names[id].text());
    });
    for_each_index(old_graph_.size(), threads_, [&](size_t index) {
      auto id = static_cast<OldId>(index);
      std::optional<NewId> namesake = old_graph_.namesakes[id];
      is_misfit_[id] = namesake && can_be_doubted(id) && fit(id, *namesake) == BodyFit::Misfit;
    });
    for (OldId id : old_graph_.ids())
      if (is_misfit_[id] != 0)
        has_misfit_[*old_graph_.namesakes[id]] = true;
  }

  /// Spares a fresh profile the demangling.
  bool may_be_renumbered(OldId id) const {
    auto is_misfit = [&](OldId function) { return is_misfit_[function] != 0; };
    return may_be_numbered_[id] != 0 && (old_graph_.renamable[id] || is_misfit(id) ||
                                         std::ranges::any_of(old_graph_.callers[id], is_misfit));
  }

  std::span<const NewId> new_members(uint64_t family) const {
    auto found = new_families_.members.find(family);
    return found == new_families_.members.end() ? std::span<const NewId>() : found->second;
  }

  bool fits_other_member(OldId id, uint64_t family) const {
    std::span<const NewId> members = new_members(family);
    return is_misfit_[id] != 0 && members.size() <= weights::kMaxNeighbours &&
           std::ranges::any_of(members,
                               [&](NewId member) { return fit(id, member) == BodyFit::Exact; });
  }

  /// The families of which `caller` now calls a member that it did not call before.
  std::vector<uint64_t> families_with_new_call(OldId caller) const {
    std::vector<NewId> known;
    for (OldId callee : old_graph_.callees[caller])
      if (std::optional<NewId> namesake = old_graph_.namesakes[callee])
        known.push_back(*namesake);
    std::ranges::sort(known);
    std::vector<uint64_t> families;
    for (NewId callee : new_graph_.callees[*old_graph_.namesakes[caller]])
      if (std::optional<uint64_t> family = new_families_.by_function[callee];
          family && !std::ranges::binary_search(known, callee))
        families.push_back(*family);
    return families;
  }

  /// The families that `caller` called a member of that is gone.
  std::vector<uint64_t> families_with_lost_call(OldId caller) const {
    std::vector<uint64_t> families;
    for (OldId callee : old_graph_.callees[caller])
      if (std::optional<uint64_t> family = old_families_.by_function[callee];
          family && !old_graph_.namesakes[callee] && graphs_.policy.calls_are_exact)
        families.push_back(*family);
    return families;
  }

  void doubt_families() {
    old_families_.find(old_graph_, threads_);
    new_families_.find(new_graph_, threads_);
    std::vector<uint64_t> to_visit;
    for (OldId id : old_graph_.ids()) {
      std::optional<uint64_t> family = old_families_.by_function[id];
      if (family && fits_other_member(id, *family))
        to_visit.push_back(*family);
      if (is_misfit_[id] != 0) {
        std::ranges::copy(families_with_new_call(id), std::back_inserter(to_visit));
        std::ranges::copy(families_with_lost_call(id), std::back_inserter(to_visit));
      }
      // Its hash changed, say. The name that is equal but for that may still be another closure's.
      if (family && old_graph_.renamable[id] && new_members(*family).size() > 1)
        doubt_member(id, *family);
    }
    spread_doubt(std::move(to_visit));
  }

  void spread_doubt(std::vector<uint64_t> to_visit) {
    std::set<uint64_t> visited;
    while (!to_visit.empty()) {
      uint64_t family = to_visit.back();
      to_visit.pop_back();
      if (new_members(family).empty() || !visited.insert(family).second)
        continue;
      for (OldId id : old_families_.members[family]) {
        doubt_member(id, family);
        for (std::span<const OldId> neighbours : {old_graph_.callers[id], old_graph_.callees[id]})
          for (OldId neighbour : neighbours)
            if (std::optional<uint64_t> next = old_families_.by_function[neighbour])
              to_visit.push_back(*next);
      }
    }
  }

  void doubt_member(OldId id, uint64_t family) {
    if (!can_be_doubted(id))
      return;
    doubted_.old_functions.emplace(id, family);
    std::span<const NewId> members = new_members(family);
    doubted_.families.try_emplace(family, members.begin(), members.end());
  }

  /// The new functions that the namesakes of `ids` lead to, if there are few enough. Sorted.
  std::vector<NewId> neighbours_of(std::span<const OldId> ids,
                                   const Neighbours<NewId> &neighbours) const {
    std::vector<NewId> found;
    if (ids.size() > weights::kMaxNeighbours)
      return found;
    for (OldId id : ids)
      if (std::optional<NewId> namesake = old_graph_.namesakes[id];
          namesake && neighbours[*namesake].size() <= weights::kMaxNeighbours)
        std::ranges::copy(neighbours[*namesake], std::back_inserter(found));
    sort_unique(found);
    return found;
  }

  /// The functions near a misfit that have its body, and no old function that fits them by name.
  std::vector<NewId> other_owners_of(OldId id) const {
    const OldBody &body = old_graph_.bodies[id];
    if (body.calls.empty() && body.lines.size() < weights::kMinDistinctiveLines)
      return {};
    std::vector<NewId> found = neighbours_of(old_graph_.callers[id], new_graph_.callees);
    std::ranges::copy(neighbours_of(old_graph_.callees[id], new_graph_.callers),
                      std::back_inserter(found));
    std::erase_if(found, [&](NewId other) {
      bool is_free = new_graph_.renamable[other] || has_misfit_[other];
      return !is_free || fit(id, other) != BodyFit::Exact;
    });
    return found;
  }

  /// The samples of a function belong where its callers go. So if those still call its name, it
  /// gives that up only to another old function.
  void doubt_plain_names() {
    std::vector<OldId> misfits;
    for (OldId id : old_graph_.ids())
      if (is_misfit_[id] != 0 && !doubted_.has(id))
        misfits.push_back(id);
    std::vector<std::vector<NewId>> owners(misfits.size());
    for_each_index(misfits.size(), threads_,
                   [&](size_t i) { owners[i] = other_owners_of(misfits[i]); });
    std::set<NewId> claimed;
    for (const std::vector<NewId> &ids : owners)
      claimed.insert(ids.begin(), ids.end());

    for (size_t i = 0; i < misfits.size(); i++) {
      if (owners[i].empty())
        continue;
      NewId namesake = *old_graph_.namesakes[misfits[i]];
      std::vector<NewId> called = neighbours_of(old_graph_.callers[misfits[i]], new_graph_.callees);
      auto is_called = [&](NewId id) { return std::ranges::binary_search(called, id); };
      bool callers_have_left = !is_called(namesake) && std::ranges::any_of(owners[i], is_called);
      bool passes_name_on =
          std::ranges::any_of(owners[i], [&](NewId id) { return has_misfit_[id]; });
      if (callers_have_left || passes_name_on || claimed.contains(namesake))
        doubted_.old_functions.emplace(misfits[i], std::nullopt);
    }
  }

  unsigned threads_;
  const Graphs &graphs_;
  const OldGraph &old_graph_;
  const NewGraph &new_graph_;
  /// Bytes, because threads write them.
  IdVector<OldId, uint8_t> may_be_numbered_;
  IdVector<OldId, uint8_t> is_misfit_;
  /// Whether the old function of this name is a misfit.
  IdVector<NewId, bool> has_misfit_;
  Families<OldId> old_families_;
  Families<NewId> new_families_;
  DoubtedNames doubted_;
};

} // namespace

std::span<const NewId> DoubtedNames::family_of(OldId id) const {
  auto found = old_functions.find(id);
  if (found == old_functions.end() || !found->second)
    return {};
  return families.at(*found->second);
}

void doubt_names(unsigned threads, Graphs &graphs) {
  graphs.doubted = Doubter(threads, graphs).run();
  OldGraph &old_graph = graphs.old_graph;
  // A family is local to one function or file, which is described if the family has a namesake.
  std::set<uint64_t> described;
  for (const auto &[id, family] : graphs.doubted.old_functions)
    if (family && old_graph.namesakes[id] && graphs.new_graph.has_body(*old_graph.namesakes[id]))
      described.insert(*family);
  for (const auto &[id, family] : graphs.doubted.old_functions) {
    old_graph.renamable[id] = true;
    if (!graphs.policy.spans_all_files && (!family || described.contains(*family)))
      old_graph.may_live_elsewhere[id] = false;
  }
  for (NewId id : graphs.doubted.namesakes) {
    graphs.new_graph.renamable[id] = true;
    graphs.new_graph.also_recorded[id] = false;
  }
}

} // namespace sprof::matcher
