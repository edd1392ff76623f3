#include "matcher/locations/comparison.h"

#include "matcher/weights.h"

namespace sprof::matcher {

BodyComparison BodyComparison::of(const Pair &pair, const Pairing &pairing,
                                  const BaseNames &base_names, const MatchLimits &limits) {
  const NewGraph &new_graph = pairing.graphs().new_graph;
  return {.pairing = pairing,
          .base_names = base_names,
          .old_body =
              pairing.graphs().derived.body_to_align(pair.old_id, pairing.graphs().old_graph),
          .new_body = new_graph.bodies[pair.new_id],
          .blocks = new_graph.blocks[pair.new_id],
          .incomplete = new_graph.incomplete[pair.new_id],
          .likely_edited = pair.suggests_edit(),
          .max_cells = limits.max_alignment_cells,
          .old_description = pairing.graphs().old_graph.descriptions[pair.old_id].get(),
          .new_description = new_graph.descriptions[pair.new_id].get()};
}

// A line that holds only an inlined call has no count of its own.
double BodyComparison::count_at(Location from) const {
  double calls = 0;
  for (const OldCall &call : old_body.calls_at(from))
    calls += double(call.count);
  auto line = std::ranges::lower_bound(old_body.lines, from, {}, &Line::location);
  return std::max(double(line->count), calls);
}

std::span<const PairId> BodyComparison::considered_pairs(OldId callee) const {
  std::span<const PairId> pairs = pairing.pairs_of(callee);
  return pairs.first(std::min(pairs.size(), weights::kMaxSuccessorsPerCallee));
}

bool BodyComparison::calls_agree(Location from, Location to) const {
  std::span<const NewCall> new_calls = new_body.calls_at(to);
  if (new_calls.empty())
    return false;
  for (const OldCall &call : old_body.calls_at(from))
    for (PairId pair : considered_pairs(call.callee))
      if (has_callee(new_calls, pairing[pair].new_id))
        return true;
  return false;
}

} // namespace sprof::matcher
