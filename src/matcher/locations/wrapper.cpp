#include "matcher/locations/wrapper.h"

#include "matcher/locations/overlap.h"
#include "matcher/locations/unchanged.h"
#include "matcher/weights.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace sprof::matcher {
namespace {

using namespace weights;

/// Whether a new body has the old one's lines where they were, or pushed down by one insertion.
bool has_one_shift_at_most(const Placement &placement) {
  std::vector<int64_t> shifts = {0};
  for (const Move &move : placement.moves)
    shifts.push_back(int64_t{move.to.line} - move.from.line);
  sort_unique(shifts);
  return shifts.size() <= 2;
}

bool holds_old_body(const Placement &placement, const Overlap &overlap) {
  return kMinWrappedShare.is_reached(overlap.lines, overlap.old_lines) &&
         kMinWrappedShare.is_reached(overlap.calls, overlap.old_calls) &&
         kMinFilledShare.is_reached(overlap.lines, overlap.new_lines) &&
         (placement.unchanged || has_one_shift_at_most(placement));
}

/// Whether holds_old_body() can be true, going only by how many lines each body has at most and
/// how many of them are sure to count.
bool may_hold_old_body(const NewBody &callee, const BodyComparison &comparison) {
  std::span<const Line> old_lines = comparison.old_body.lines;
  auto sure_to_count = [&](std::span<const Line> lines) {
    auto first =
        std::ranges::find_if(lines, [](const Line &line) { return line.location.line != 0; });
    return before_wrapped({first, lines.end()}, comparison.probes()).size();
  };
  return kMinWrappedShare.is_reached(callee.lines.size(), sure_to_count(old_lines)) &&
         kMinFilledShare.is_reached(old_lines.size(), sure_to_count(callee.lines));
}

/// Any short run of plain lines fits somewhere, so those count only in place, and if many.
bool is_clearly_better(const Overlap &callee, bool is_in_place, const Overlap &wrapper) {
  if (callee.lines < wrapper.lines || callee.calls < wrapper.calls)
    return false;
  size_t more_lines = callee.lines - wrapper.lines;
  size_t more_calls = callee.calls - wrapper.calls;
  bool has_many_more_lines = kMinMissingShare.is_reached(more_lines, callee.old_lines);
  if (more_calls != 0)
    return is_in_place || has_many_more_lines || more_calls > 1;
  return is_in_place && has_many_more_lines && callee.lines == callee.old_lines &&
         callee.lines >= kMinWrappedPlainLines;
}

/// With no call in common, an alignment with a wrapper finds only what chance put there.
Overlap overlap_of_wrapper(const BodyComparison &comparison, const Placement &placement) {
  Overlap aligned = overlap_of(comparison, placement);
  if (aligned.calls != 0 || placement.unchanged)
    return aligned;
  if (comparison.probes())
    aligned.lines = 0;
  else if (aligned.lines != aligned.old_lines || !has_one_shift_at_most(placement))
    aligned.lines = overlap_of(comparison, Placement()).lines;
  return aligned;
}

} // namespace

// If several functions have the helper's name, nothing says whose probes the counts would fit.
bool calls_possible_helper(const NewCall &call, const Pairing &pairing) {
  const NewGraph &graph = pairing.graphs().new_graph;
  return call.callee && pairing.awaits_rename(*call.callee) && graph.has_body(*call.callee) &&
         !graph.bodies[*call.callee].checksums.are_several();
}

BodyComparison compare_with_callee(const BodyComparison &comparison, NewId callee) {
  const NewGraph &graph = comparison.pairing.graphs().new_graph;
  return {.pairing = comparison.pairing,
          .base_names = comparison.base_names,
          .old_body = comparison.old_body,
          .new_body = graph.bodies[callee],
          .blocks = graph.blocks[callee],
          .incomplete = graph.incomplete[callee],
          .likely_edited = true,
          .max_cells = comparison.max_cells,
          .old_description = comparison.old_description,
          .new_description = graph.descriptions[callee].get(),
          .block_pairs = comparison.block_pairs};
}

std::optional<WrappedBody> find_wrapped_body(const BodyComparison &comparison,
                                             const Placement &placement) {
  llvm::SmallVector<const NewCall *, kMaxNewCalleesOfWrapper> calls;
  for (const NewCall &call : comparison.new_body.calls) {
    if (!calls_possible_helper(call, comparison.pairing) || comparison.is_wrapped(call.location) ||
        std::ranges::count(calls, call.callee, &NewCall::callee) != 0)
      continue;
    if (calls.size() == kMaxNewCalleesOfWrapper)
      return std::nullopt;
    calls.push_back(&call);
  }
  llvm::erase_if(calls, [&](const NewCall *call) {
    return !may_hold_old_body(comparison.pairing.graphs().new_graph.bodies[*call->callee],
                              comparison);
  });
  if (calls.empty() || !have_ordered_lines(comparison) || comparison.pairing.is_one_build())
    return std::nullopt;
  Overlap wrapper = overlap_of_wrapper(comparison, placement);
  bool has_same_checksum = comparison.probes() && placement.unchanged;
  bool keeps_its_code = wrapper.old_calls != 0 ? wrapper.calls == wrapper.old_calls
                                               : wrapper.lines == wrapper.old_lines;
  if (keeps_its_code)
    return std::nullopt;

  std::optional<WrappedBody> found;
  for (const NewCall *call : calls) {
    BodyComparison callee = compare_with_callee(comparison, *call->callee);
    auto has_body_at = [&](const Placement &in_callee) {
      Overlap overlap = overlap_of(callee, in_callee);
      return holds_old_body(in_callee, overlap) &&
             is_clearly_better(overlap, in_callee.unchanged, wrapper);
    };
    // Where the body counts only in place, trying that first spares most alignments.
    bool must_stay = callee.incomplete || has_same_checksum;
    if (must_stay && !has_body_at(Placement()))
      continue;
    Placement in_callee = locate(callee);
    if (must_stay ? !in_callee.unchanged : !has_body_at(in_callee))
      continue;
    if (found)
      return std::nullopt;
    found = {call->location, *call->callee, std::move(in_callee)};
  }
  return found;
}

} // namespace sprof::matcher
