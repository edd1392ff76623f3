#include "matcher/locations/redirects.h"

#include "matcher/weights.h"

namespace sprof::matcher {
namespace {

/// Where the code of an old location is now.
struct NewSite {
  Location location;
  std::span<const NewCall> calls;
  bool in_helper = false;
};

std::optional<NewSite> new_site_of(Location from, const BodyComparison &comparison,
                                   const Placement &placement,
                                   std::span<const Extraction> extractions) {
  if (std::optional<Location> to = placement.place_of(from))
    return NewSite{*to, comparison.new_body.calls_at(*to)};
  const NewGraph &graph = comparison.pairing.graphs().new_graph;
  for (const Extraction &extraction : extractions)
    if (std::optional<Location> to = destination(extraction.moves, from))
      return NewSite{*to, graph.bodies[extraction.helper].calls_at(*to), /*in_helper=*/true};
  return std::nullopt;
}

/// A profiler can list a few targets with no samples beside the one that a direct call goes to.
bool is_spurious_target(const OldCall &call, const NewSite &site,
                        const BodyComparison &comparison) {
  return call.count == 0 && !site.in_helper &&
         comparison.old_body.calls_at(call.location).size() <= weights::kMaxSpuriousTargets &&
         comparison.calls_agree(call.location, site.location);
}

/// Whether a call may still happen although no successor of its callee is named at its new site.
bool may_remain(const OldCall &call, const NewSite &site, const BodyComparison &comparison) {
  bool calls_are_exact = comparison.pairing.graphs().policy.calls_are_exact;
  bool may_be_unseen = comparison.incomplete && (site.calls.empty() || !calls_are_exact);
  return has_indirect(site.calls) || may_be_unseen || is_spurious_target(call, site, comparison);
}

} // namespace

std::vector<Redirect> find_redirects(const BodyComparison &comparison, const Placement &placement,
                                     std::span<const Extraction> extractions) {
  const Pairing &pairing = comparison.pairing;
  std::vector<Redirect> redirects;
  for (const OldCall &call : comparison.old_body.calls) {
    if (pairing.graphs().derived.is_piece_of(call.callee, comparison.old_body)) {
      redirects.push_back({&call, std::nullopt});
      continue;
    }
    bool callee_was_split = pairing.pairs_of(call.callee).size() > 1;
    if (placement.unchanged && !callee_was_split)
      continue;
    std::optional<NewSite> site = new_site_of(call.location, comparison, placement, extractions);
    if (!site)
      continue;
    if (std::optional<NewId> callee = pairing.successor_among(call.callee, site->calls)) {
      if (callee != pairing.main_successor(call.callee))
        redirects.push_back({&call, callee});
    } else if (!placement.unchanged && !may_remain(call, *site, comparison)) {
      redirects.push_back({&call, std::nullopt});
    }
  }
  return redirects;
}

} // namespace sprof::matcher
