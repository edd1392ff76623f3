#include "matcher/locations/overlap.h"

#include <algorithm>

namespace sprof::matcher {

Overlap overlap_of(const BodyComparison &comparison, const Placement &placement) {
  const OldBody &old_body = comparison.old_body;
  const NewBody &new_body = comparison.new_body;
  const OldGraph &old_graph = comparison.pairing.graphs().old_graph;
  auto is_known_call = [&](const OldCall &call) {
    bool is_recursive = &old_graph.bodies[call.callee] == &old_body;
    return call.count != 0 && !is_recursive && comparison.pairing.is_paired(call.callee);
  };
  Overlap overlap;
  for (const Line &line : new_body.lines)
    overlap.new_lines += !comparison.is_wrapped(line.location);
  if (overlap.new_lines == 0)
    return overlap;
  for (const Line &line : old_body.lines) {
    Location from = line.location;
    if (comparison.is_wrapped(from) || comparison.is_unseen_prologue(from))
      continue;
    std::optional<Location> to = placement.place_of(from);
    overlap.old_lines++;
    overlap.lines += to && new_body.has(*to);
    if (std::ranges::none_of(old_body.calls_at(from), is_known_call))
      continue;
    overlap.old_calls++;
    overlap.calls +=
        to && (has_indirect(new_body.calls_at(*to)) || comparison.calls_agree(from, *to));
  }
  return overlap;
}

} // namespace sprof::matcher
