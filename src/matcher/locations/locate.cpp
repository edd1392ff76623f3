#include "matcher/locations/locate.h"

#include "matcher/locations/by_content.h"
#include "matcher/locations/in_order.h"
#include "matcher/locations/unchanged.h"
#include "matcher/locations/wrapped_offsets.h"

namespace sprof::matcher {

Placement locate(const BodyComparison &comparison) {
  if (comparison.is_same_code())
    return {.unchanged = true};
  if (comparison.has_comparable_blocks())
    return {.unchanged = false, .moves = move_by_content(comparison)};

  Placement placement = needs_no_alignment(comparison) ? Placement() : align_in_order(comparison);
  std::vector<Move> wrapped = move_wrapped_offsets(comparison);
  if (wrapped.empty())
    return placement;
  if (placement.unchanged)
    placement = {.unchanged = false,
                 .moves = moves_in_place(comparison.old_body, comparison.probes())};
  placement.moves.insert(placement.moves.end(), wrapped.begin(), wrapped.end());
  return placement;
}

std::vector<Move> moves_in_place(const OldBody &body, bool probes) {
  std::vector<Move> moves;
  for (const Line &line : body.lines)
    if (!is_wrapped_offset(line.location, probes))
      moves.push_back({line.location, line.location});
  return moves;
}

Placement keep_common_locations(const BodyComparison &comparison) {
  std::vector<Move> moves = moves_in_place(comparison.old_body, comparison.probes());
  std::erase_if(moves, [&](const Move &move) {
    bool is_prologue = move.from == Location{};
    return !is_prologue && !comparison.new_body.has(move.from);
  });
  return {.unchanged = false, .moves = std::move(moves)};
}

} // namespace sprof::matcher
