#include "matcher/locations/in_order.h"

#include "matcher/locations/by_flow.h"
#include "matcher/locations/counts.h"
#include "matcher/locations/moves.h"
#include "matcher/locations/unchanged.h"
#include "matcher/weights.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

class OrderedAlignment {
public:
  /// `old_sequence` must have an element.
  OrderedAlignment(const BodyComparison &comparison, Sequence old_sequence)
      : comparison_(comparison), old_sequence_(std::move(old_sequence)),
        new_sequence_(make_new_sequence(comparison)), counts_(comparison, old_sequence_),
        aligner_{old_sequence_, new_sequence_, comparison.probes(), comparison.incomplete} {}

  Placement place() && {
    Alignment alignment = aligner_.best(comparison_.max_cells);
    if (!comparison_.probes() && gains_too_little(comparison_, aligner_, alignment))
      return {.unchanged = true};
    std::vector<Move> moves = moves_of(refined(std::move(alignment)));
    bool has_few_calls =
        !weights::kFewCalls.is_reached(old_sequence_.callees.size(), old_sequence_.size());
    if (comparison_.probes() && flow_ && has_few_calls)
      return best_by_flow(*flow_, std::move(moves));
    return {.unchanged = false, .moves = std::move(moves)};
  }

  std::vector<Move> place_around(std::span<const Move> settled) && {
    for (const Move &move : settled) {
      std::optional<uint32_t> from = old_sequence_.find(move.from.line);
      std::optional<uint32_t> to = new_sequence_.find(move.to.line);
      if (from && to && !old_sequence_[*from].pin && !new_sequence_[*to].pin) {
        old_sequence_.elements[*from].pin = to;
        new_sequence_.elements[*to].pin = from;
      }
    }
    return moves_of(refined(aligner_.best(comparison_.max_cells)));
  }

private:
  /// Whether all the old lines are still there, with little between them that is new. Such an
  /// alignment is surer than the counts, which can be noisy.
  bool is_merely_shifted(const Alignment &alignment) const {
    size_t old_lines = old_sequence_.size();
    size_t new_lines = new_sequence_.size();
    if (aligner_.probes || alignment.pairs.size() != old_lines ||
        !weights::kMinShiftedShare.is_reached(old_lines, new_lines))
      return false;
    return old_lines == new_lines || aligner_.count_shift_changes(alignment) <= 1;
  }

  /// Aligns again, with the counts that follow from the surest pairs of `first`.
  Alignment refined(Alignment first) {
    if (!is_merely_shifted(first))
      flow_ = analyse_flow(comparison_.blocks);
    if (!flow_)
      return first;
    counts_.expect_counts(*flow_, aligner_, first, new_sequence_);
    return aligner_.best(comparison_.max_cells);
  }

  std::vector<Move> moves_of(const Alignment &alignment) const {
    Partners partners = find_partners(aligner_, alignment);
    std::vector<Move> moves = move_partners(comparison_, aligner_, partners);
    if (flow_)
      counts_.drop_incredible(*flow_, moves);
    if (comparison_.incomplete)
      move_unseen(comparison_, aligner_, partners, moves);
    // What comes before the first element is the prologue, which stays.
    for (const Line &line :
         std::span(comparison_.old_body.lines).first(old_sequence_[0].first_line))
      moves.push_back({line.location, line.location});
    std::ranges::sort(moves);
    return moves;
  }

  Placement best_by_flow(const flow::Flow &flow, std::vector<Move> best) const {
    FlowMisfit least = misfit_of(comparison_, flow, best);
    double to_beat = least.sum() - weights::kMinFlowGain;
    for (const Alignment &alignment : align_by_flow(comparison_, old_sequence_, new_sequence_)) {
      std::vector<Move> moves = moves_of(alignment);
      if (FlowMisfit misfit = misfit_of(comparison_, flow, moves); misfit.sum() < to_beat) {
        to_beat = misfit.sum();
        least = misfit;
        best = std::move(moves);
      }
    }
    if (old_sequence_.size() >= weights::kMinDistrustedProbes &&
        least.contradicted > weights::kMaxContradictedShare)
      return {.unchanged = true, .is_distrusted = true};
    return {.unchanged = false, .moves = std::move(best)};
  }

  const BodyComparison &comparison_;
  Sequence old_sequence_;
  Sequence new_sequence_;
  CountModel counts_;
  Aligner aligner_;
  /// Empty unless the counts are to be checked against it.
  std::optional<flow::Flow> flow_;
};

} // namespace

Placement align_in_order(const BodyComparison &comparison) {
  Sequence old_sequence = make_old_sequence(comparison);
  if (old_sequence.size() == 0)
    return {.unchanged = true};
  return OrderedAlignment(comparison, std::move(old_sequence)).place();
}

std::vector<Move> align_around(const BodyComparison &comparison, std::span<const Move> settled) {
  Sequence old_sequence = make_old_sequence(comparison);
  if (old_sequence.size() == 0)
    return {};
  return OrderedAlignment(comparison, std::move(old_sequence)).place_around(settled);
}

} // namespace sprof::matcher
