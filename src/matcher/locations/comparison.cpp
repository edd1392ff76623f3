#include "matcher/locations/comparison.h"

#include "matcher/weights.h"

namespace sprof::matcher {

BodyComparison BodyComparison::of(const Pair &pair, const Pairing &pairing,
                                  const BaseNames &base_names, const BlockPairCache &block_pairs,
                                  const MatchLimits &limits) {
  const NewGraph &new_graph = pairing.graphs().new_graph;
  const Description *old_code = pairing.graphs().old_graph.descriptions[pair.old_id].get();
  const Description *new_code = new_graph.descriptions[pair.new_id].get();
  // That may be no edit: a call of an alias is resolved only if its module is described too.
  if (differ_only_in_callees(old_code, new_code))
    old_code = nullptr;
  return {.pairing = pairing,
          .base_names = base_names,
          .old_body =
              pairing.graphs().derived.body_to_align(pair.old_id, pairing.graphs().old_graph),
          .new_body = new_graph.bodies[pair.new_id],
          .blocks = new_graph.blocks[pair.new_id],
          .incomplete = new_graph.incomplete[pair.new_id],
          .likely_edited = pair.suggests_edit(),
          .max_cells = limits.max_alignment_cells,
          .old_description = old_code,
          .new_description = new_code,
          .block_pairs = &block_pairs};
}

// A line that holds only an inlined call has no count of its own.
double BodyComparison::count_at(Location from) const {
  double calls = 0;
  for (const OldCall &call : old_body.calls_at(from))
    calls += double(call.count);
  auto line = std::ranges::lower_bound(old_body.lines, from, {}, &Line::location);
  return std::max(double(line->count), calls);
}

std::span<const NewId> BodyComparison::considered_successors(OldId callee) const {
  std::span<const NewId> successors = pairing.successors_of(callee);
  return successors.first(std::min(successors.size(), weights::kMaxSuccessorsPerCallee));
}

bool BodyComparison::calls_agree(Location from, Location to) const {
  std::span<const NewCall> new_calls = new_body.calls_at(to);
  if (new_calls.empty())
    return false;
  for (const OldCall &call : old_body.calls_at(from))
    for (NewId successor : considered_successors(call.callee))
      if (has_callee(new_calls, successor))
        return true;
  return false;
}

} // namespace sprof::matcher
