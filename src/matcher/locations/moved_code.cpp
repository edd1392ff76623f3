#include "matcher/locations/moved_code.h"

#include "matcher/locations/sites.h"
#include "matcher/weights.h"

#include <algorithm>
#include <set>

namespace sprof::matcher {
namespace {

/// A lone block can be equal by chance, so only those count that also keep an edge to another.
bool is_convincing(const BlockPairs &pairs, const Description &old_code,
                   const Description &new_code, size_t helper_blocks) {
  std::set<uint32_t> connected;
  for (uint32_t block = 0; block < old_code.size(); block++)
    for (uint32_t next : old_code.successors_of(block))
      if (next != block && pairs.old_unedited[block] && pairs.old_unedited[next] &&
          std::ranges::binary_search(new_code.successors_of(pairs.of_old[block]),
                                     pairs.of_old[next]))
        connected.insert({block, next});
  return connected.size() >= weights::kMinMovedBlocks &&
         weights::kMinMovedBlockShare.is_reached(connected.size(), helper_blocks);
}

/// Adds `blocks` to `taken`, and returns their locations.
std::set<Location> take(const BlockSet &blocks, const Description &code, BlockSet &taken) {
  std::set<Location> locations;
  for (uint32_t block = 0; block < code.size(); block++) {
    if (!blocks[block])
      continue;
    taken[block] = true;
    for (const Description::Site &site : code.sites_of(block))
      locations.insert(site.location);
  }
  return locations;
}

/// Settles which of a helper's `moves` and the function's own get the locations that both want, at
/// the moves' `end`. The helper gets the `unedited` ones, unless an earlier helper has `claimed`
/// them.
void share_out(std::vector<Move> &moves, Location Move::*end, const std::set<Location> &unedited,
               std::set<Location> &claimed, Placement &placement) {
  std::set<Location> own;
  for (const Move &move : placement.moves)
    own.insert(move.*end);
  std::erase_if(moves, [&](const Move &move) {
    Location at = move.*end;
    return (own.contains(at) && !unedited.contains(at)) || !claimed.insert(at).second;
  });
  std::erase_if(placement.moves, [&](const Move &move) { return claimed.contains(move.*end); });
}

} // namespace

std::vector<Extraction> extract_by_content(const BodyComparison &comparison, Placement &placement) {
  const Description &old_code = *comparison.old_description;
  const NewGraph &graph = comparison.pairing.graphs().new_graph;
  std::vector<Extraction> extractions;
  BlockSet taken;
  std::set<Location> claimed;
  size_t cells_left = comparison.max_cells;
  for (const NewCall &call : comparison.new_body.calls) {
    if (!call.callee || !comparison.pairing.awaits_rename(*call.callee) ||
        !have_comparable_blocks(graph.descriptions[*call.callee].get(), &old_code))
      continue;
    const Description &helper = *graph.descriptions[*call.callee];
    if (helper.size() < weights::kMinMovedBlocks || cells_left < old_code.size())
      continue;
    cells_left -= old_code.size();
    if (taken.empty())
      taken = comparison.paired_blocks().old_unedited;
    BlockPairs pairs = pair_moved_blocks(old_code, taken, helper, {});
    if (!is_convincing(pairs, old_code, helper, helper.size()))
      continue;
    std::vector<Move> moves = SiteMoves(comparison.old_body, old_code, helper, pairs).moves();
    share_out(moves, &Move::from, take(pairs.old_unedited, old_code, taken), claimed, placement);
    if (!moves.empty())
      extractions.push_back({call.location, *call.callee, std::move(moves)});
  }
  return extractions;
}

std::vector<Absorption> absorb_by_content(const BodyComparison &comparison,
                                          std::span<const OldId> helpers, Placement &placement) {
  const Description &new_code = *comparison.new_description;
  const OldGraph &graph = comparison.pairing.graphs().old_graph;
  std::vector<Absorption> absorptions;
  BlockSet taken;
  std::set<Location> claimed;
  for (OldId id : helpers.first(std::min(helpers.size(), comparison.max_cells / new_code.size()))) {
    if (!have_comparable_blocks(graph.descriptions[id].get(), &new_code))
      continue;
    const Description &helper = *graph.descriptions[id];
    if (taken.empty())
      taken = comparison.paired_blocks().new_unedited;
    BlockPairs pairs = pair_moved_blocks(helper, {}, new_code, taken);
    if (!is_convincing(pairs, helper, new_code, helper.size()))
      continue;
    std::vector<Move> moves = SiteMoves(graph.bodies[id], helper, new_code, pairs).moves();
    share_out(moves, &Move::to, take(pairs.new_unedited, new_code, taken), claimed, placement);
    if (!moves.empty())
      absorptions.push_back({id, std::move(moves)});
  }
  return absorptions;
}

} // namespace sprof::matcher
