#include "matcher/locations/by_flow.h"

#include "matcher/locations/counts.h"

#include <unordered_set>

namespace sprof::matcher {
namespace {

Alignment align_with_flow(const BodyComparison &comparison, const Sequence &old_sequence,
                          const Sequence &new_sequence) {
  FlowFit flow(old_sequence, new_sequence, *comparison.blocks);
  return Aligner{old_sequence, new_sequence, /*probes=*/true, comparison.incomplete, &flow}.best(
      comparison.max_cells);
}

/// Leaves out each block's further probes, except calls, and closes the gaps in the numbering.
Alignment align_first_probes(const BodyComparison &comparison, const Sequence &old_sequence,
                             const Sequence &new_sequence) {
  Sequence first_probes{.elements = {}, .callees = new_sequence.callees};
  std::vector<uint32_t> full_indexes;
  std::unordered_set<uint32_t> blocks;
  for (uint32_t index = 0; index < new_sequence.size(); index++) {
    Element element = new_sequence[index];
    if (!blocks.insert(element.block).second && new_sequence.callees_of(element).empty())
      continue;
    element.offset -= index - first_probes.size();
    first_probes.elements.push_back(element);
    full_indexes.push_back(index);
  }
  Alignment alignment = align_with_flow(comparison, old_sequence, first_probes);
  for (ElementPair &pair : alignment.pairs)
    pair.new_index = full_indexes[pair.new_index];
  return alignment;
}

} // namespace

std::array<Alignment, 2> align_by_flow(const BodyComparison &comparison,
                                       const Sequence &old_sequence, const Sequence &new_sequence) {
  return {align_with_flow(comparison, old_sequence, new_sequence),
          align_first_probes(comparison, old_sequence, new_sequence)};
}

FlowMisfit misfit_of(const BodyComparison &comparison, const flow::Flow &flow,
                     std::span<const Move> moves) {
  double all = 1; // So that it can divide.
  double dropped = 0;
  for (const Line &line : comparison.old_body.lines) {
    double count = comparison.count_at(line.location);
    all += count;
    dropped += destination(moves, line.location) ? 0 : count;
  }
  flow::Imbalance imbalance = flow.imbalance(placed_counts(comparison, flow, moves));
  return {dropped / all, imbalance.contradicted / all, imbalance.unexplained / all};
}

} // namespace sprof::matcher
