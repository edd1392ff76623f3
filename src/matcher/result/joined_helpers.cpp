#include "matcher/result/joined_helpers.h"

#include "matcher/locations/moved_code.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

/// The callees that are gone, and that one call of the caller was the only way into.
std::vector<OldId> lost_helpers_of(const SuccessorDecision &caller, const Decisions &decisions) {
  const OldGraph &graph = decisions.graphs.old_graph;
  std::span<const OldCall> calls = graph.bodies[caller.pair.old_id].calls;
  std::map<OldId, size_t> sites;
  for (const OldCall &call : calls)
    sites[call.callee]++;
  std::vector<OldId> helpers;
  for (const OldCall &call : calls)
    if (OldId id = call.callee; decisions.fates[id] == Fate::Gone && sites[id] == 1 &&
                                graph.callers[id].size() == 1 && graph.other_versions[id].empty() &&
                                decisions.is_gone(call, caller))
      helpers.push_back(id);
  return helpers;
}

} // namespace

void join_helpers(const SearchState &state, Decisions &decisions) {
  if (!state.graphs.has_plain_records)
    return;
  for (SuccessorDecision &caller : decisions.successors) {
    if (caller.placement.unchanged)
      continue;
    BodyComparison comparison = state.compare_bodies(caller.pair);
    if (!comparison.has_comparable_blocks() ||
        decisions.successors_of(caller.pair.old_id).size() != 1)
      continue;
    for (Absorption &absorption :
         absorb_by_content(comparison, lost_helpers_of(caller, decisions), caller.placement)) {
      decisions.fates[absorption.helper] = Fate::JoinsCaller;
      decisions.joined_helpers.emplace(absorption.helper,
                                       JoinedHelper{caller.pair, std::move(absorption.moves)});
    }
  }
}

} // namespace sprof::matcher
