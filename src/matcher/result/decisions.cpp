#include "matcher/result/decisions.h"

#include "matcher/weights.h"

#include <algorithm>
#include <cmath>

namespace sprof::matcher {

double confidence_of(const Pair &pair) {
  return pair.evidence.reviewed ? 1 : 1 / (1 + std::exp2(double{weights::kMinScore - pair.score}));
}

std::span<const SuccessorDecision> Decisions::successors_of(OldId id) const {
  std::span<const SuccessorDecision> rest = std::span(successors).subspan(first_successors[id]);
  return {rest.begin(), std::ranges::find_if(rest, [&](const SuccessorDecision &successor) {
            return successor.pair.old_id != id;
          })};
}

LocationFate Decisions::fate_of(Location location, const SuccessorDecision &successor) const {
  if (std::optional<Location> to = successor.placement.place_of(location))
    return *to == location ? LocationFate::Stays : LocationFate::Moves;
  for (const Extraction &extraction : successor.extractions)
    if (destination(extraction.moves, location))
      return LocationFate::Extracted;
  return is_wrapped_offset(location, graphs.probes) ? LocationFate::Stays : LocationFate::Dropped;
}

bool Decisions::is_gone(const OldCall &call, const SuccessorDecision &successor) const {
  auto redirect = std::ranges::equal_range(successor.redirects, &call, {}, &Redirect::call);
  return fate_of(call.location, successor) == LocationFate::Dropped ||
         (!redirect.empty() && !redirect.front().new_callee);
}

} // namespace sprof::matcher
