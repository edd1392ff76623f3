#include "matcher/locations/wrapped_offsets.h"

#include "matcher/locations/moves.h"
#include "matcher/weights.h"

#include <algorithm>

namespace sprof::matcher {

std::vector<Move> move_wrapped_offsets(const BodyComparison &comparison) {
  auto has_wrapped = [&](std::span<const Line> lines) {
    return !lines.empty() && comparison.is_wrapped(lines.back().location);
  };
  if (comparison.incomplete || !has_wrapped(comparison.old_body.lines) ||
      !has_wrapped(comparison.new_body.lines))
    return {};
  Sequence old_sequence = make_old_sequence(comparison, Offsets::Wrapped);
  Sequence new_sequence = make_new_sequence(comparison, Offsets::Wrapped);
  auto is_missing = [&](const Element &element) { return !new_sequence.find(element.offset); };
  // Several lines that are as many as the new ones leave none over for that.
  bool are_as_many = old_sequence.size() > 1 && old_sequence.size() == new_sequence.size();
  bool lowest_may_have_no_line = old_sequence.callees_of(old_sequence[0]).empty() && !are_as_many;
  if (lowest_may_have_no_line && is_missing(old_sequence[0]))
    old_sequence.elements.erase(old_sequence.elements.begin());

  Aligner aligner{old_sequence, new_sequence};
  Alignment best = aligner.best(comparison.max_cells);
  if (best.score - aligner.unmoved().score <= weights::kMinGainIfEdited)
    return {};
  Partners partners(old_sequence.size());
  for (ElementPair pair : best.pairs)
    partners[pair.old_index] = pair.new_index;
  std::vector<Move> moves = move_partners(comparison, aligner, partners);
  std::ranges::sort(moves);
  return moves;
}

} // namespace sprof::matcher
