#include "matcher/result/shared_records.h"

#include "matcher/locations/unchanged.h"

namespace sprof::matcher {
namespace {

bool fit_together(std::span<const SuccessorDecision> successors, const SearchState &state) {
  NewDraft sum;
  for (const SuccessorDecision &successor : successors) {
    BodyComparison own = state.compare_bodies(successor.pair);
    if (own.incomplete || own.old_description || successor.pair.displaced)
      return false;
    sum.add(own.new_body);
  }
  sum.sort();
  NewBody body = sum.body();
  BodyComparison first = state.compare_bodies(successors[0].pair);
  BodyComparison together{.pairing = first.pairing,
                          .base_names = first.base_names,
                          .old_body = first.old_body,
                          .new_body = body,
                          .max_cells = first.max_cells};
  return have_ordered_lines(together) && locate(together).unchanged;
}

} // namespace

void divide_shared_records(const SearchState &state, std::span<SuccessorDecision> successors) {
  // Probes come only with unique names, and their checksums keep functions apart in any case.
  if (state.graphs.probes)
    return;
  auto old_id_of = [](const SuccessorDecision &successor) { return successor.pair.old_id; };
  for_each_run(successors, old_id_of, [&](std::span<SuccessorDecision> split) {
    if (split.size() == 1 || !fit_together(split, state))
      return;
    for (SuccessorDecision &successor : split) {
      BodyComparison comparison = state.compare_bodies(successor.pair);
      Placement own = keep_common_locations(comparison);
      successor.freshness = Freshness::Repaired;
      successor.extractions.clear();
      successor.redirects = find_redirects(comparison, own, {});
      successor.placement = std::move(own);
    }
  });
}

} // namespace sprof::matcher
