#include "matcher/graph/elsewhere.h"

#include "matcher/weights.h"

namespace sprof::matcher {
namespace {

/// Marks the functions that `is_root` accepts, and those without a namesake that they lead to.
template <class IsRoot> void mark_library_functions(OldGraph &old_graph, IsRoot is_root) {
  IdVector<OldId, bool> &in_library = old_graph.in_library;
  std::vector<OldId> to_visit;
  auto add = [&](OldId id) {
    if (!in_library[id])
      to_visit.push_back(id);
    in_library[id] = true;
  };
  for (OldId id : old_graph.ids())
    if (is_root(id))
      add(id);
  while (!to_visit.empty()) {
    OldId caller = to_visit.back();
    to_visit.pop_back();
    std::ranges::for_each(old_graph.other_versions[caller], add);
    for (OldId callee : old_graph.callees[caller])
      if (!old_graph.namesakes[callee])
        add(callee);
  }
}

/// Of the renamable functions. A call counts as direct unless the caller's namesake has an indirect
/// one in its place.
IdVector<OldId, bool> find_directly_called(const Graphs &graphs) {
  const OldGraph &old_graph = graphs.old_graph;
  IdVector<OldId, bool> is_called(old_graph.size());
  for (OldId caller : old_graph.ids()) {
    std::optional<NewId> namesake = old_graph.namesakes[caller];
    for (const OldCall &call : old_graph.bodies[caller].calls)
      if (old_graph.renamable[call.callee] && call.callee != caller &&
          (!namesake || !has_indirect(graphs.new_graph.bodies[*namesake].calls_at(call.location))))
        is_called[call.callee] = true;
  }
  return is_called;
}

bool is_mostly_described(const OldGraph &graph) {
  double all = 0;
  double undescribed = 0;
  for (OldId id : graph.ids()) {
    auto samples = double(graph.bodies[id].samples());
    all += samples;
    undescribed += graph.in_library[id] ? samples : 0;
  }
  return undescribed <= all * weights::kMaxUndescribedShare;
}

} // namespace

void find_living_elsewhere(Coverage coverage, Graphs &graphs) {
  OldGraph &old_graph = graphs.old_graph;
  const NewGraph &new_graph = graphs.new_graph;
  auto is_only_declared = [&](OldId id) {
    std::optional<NewId> namesake = old_graph.namesakes[id];
    return namesake && !new_graph.has_body(*namesake);
  };
  old_graph.in_library.resize(old_graph.size());
  mark_library_functions(old_graph, is_only_declared);
  graphs.is_whole = coverage == Coverage::Whole && is_mostly_described(old_graph);

  // A library that is linked in also has functions that no direct call leads to, such as its
  // threads' main loops and those that it hands out pointers to. These may as well be the
  // program's, so they say nothing about how much of it is described.
  bool links_library = std::ranges::any_of(old_graph.ids(), [&](OldId id) {
    return is_only_declared(id) && old_graph.record_totals[id] != 0;
  });
  if (links_library) {
    IdVector<OldId, bool> is_called = find_directly_called(graphs);
    mark_library_functions(old_graph,
                           [&](OldId id) { return old_graph.renamable[id] && !is_called[id]; });
  }
  old_graph.may_live_elsewhere =
      graphs.is_whole ? old_graph.in_library : IdVector<OldId, bool>(old_graph.size(), true);
}

} // namespace sprof::matcher
