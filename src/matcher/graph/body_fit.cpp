#include "matcher/graph/body_fit.h"

#include "matcher/weights.h"
#include "names/toolchain_symbols.h"
#include "profile/locations.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

/// Of the old body's sampled calls.
struct CallMisfits {
  /// The new body makes them on another line.
  size_t moved = 0;
  /// It does not make them.
  size_t lost = 0;
};

CallMisfits compare_calls(OldId old_id, NewId new_id, const Graphs &graphs,
                          SuccessorOf successor_of) {
  CallMisfits misfits;
  for (const OldCall &call : graphs.old_graph.bodies[old_id].calls) {
    if (call.count == 0 || is_wrapped_offset(call.location, graphs.probes))
      continue;
    std::span<const NewCall> calls = graphs.new_graph.bodies[new_id].calls_at(call.location);
    std::optional<NewId> callee = successor_of(call.callee);
    bool is_made = has_indirect(calls) || (callee ? has_callee(calls, *callee) : !calls.empty());
    if (is_made || is_compiler_made_callee(graphs.old_graph.names[call.callee].text()))
      continue;
    bool has_moved =
        callee && std::ranges::binary_search(graphs.new_graph.callees[new_id], *callee);
    (has_moved ? misfits.moved : misfits.lost)++;
  }
  return misfits;
}

/// Without the wrapped offsets.
std::span<const Line> ordered(std::span<const Line> lines) {
  return {lines.begin(), std::ranges::partition_point(lines, [](const Line &line) {
            return line.location.line < kFirstWrappedOffset;
          })};
}

BodyFit fit_of_lines(std::span<const Line> old_lines, std::span<const Line> new_lines,
                     CallMisfits calls, bool incomplete) {
  if (old_lines.empty() || new_lines.empty())
    return BodyFit::Unclear;
  size_t common = count_common(old_lines, new_lines, &Line::location);
  bool has_unseen_prologue = old_lines[0].location == Location{} && new_lines[0].location.line != 0;
  size_t missing = old_lines.size() - common - (has_unseen_prologue ? 1 : 0);
  if (missing + calls.moved + calls.lost == 0)
    return weights::kMinFilledShare.is_reached(common, new_lines.size()) ? BodyFit::Exact
                                                                         : BodyFit::Unclear;
  bool lacks_lines = weights::kMinMissingShare.is_reached(missing, old_lines.size());
  if (incomplete)
    return lacks_lines && common < new_lines.size() ? BodyFit::Misfit : BodyFit::Unclear;
  // The back end can merge two calls, and so show one at the other's line.
  bool moves_calls = calls.moved > 1 || (calls.moved == 1 && missing != 0);
  return lacks_lines || moves_calls || calls.lost != 0 ? BodyFit::Misfit : BodyFit::Unclear;
}

/// Empty if they differ only in their callees' names, which may have changed.
std::optional<BodyFit> fit_of_code(const Description &old_code, const Description &new_code,
                                   CallMisfits calls) {
  if (!have_same_operations(old_code, new_code))
    return BodyFit::Misfit;
  // A description does not tell `$_0::operator()` from `$_1::operator()`, but the sampled calls do.
  if (old_code == new_code)
    return calls.lost == 0 && calls.moved <= 1 ? BodyFit::Exact : BodyFit::Misfit;
  auto callee = &Description::Site::callee;
  if (std::ranges::equal(old_code.sites, new_code.sites, {}, callee, callee))
    return BodyFit::Exact;
  return std::nullopt;
}

} // namespace

BodyFit fit_in_place(OldId old_id, NewId new_id, const Graphs &graphs, SuccessorOf successor_of) {
  const OldBody &old_body = graphs.old_graph.bodies[old_id];
  const NewBody &new_body = graphs.new_graph.bodies[new_id];
  if (old_body.empty() || new_body.empty())
    return BodyFit::Unclear;
  bool incomplete = graphs.new_graph.incomplete[new_id];
  CallMisfits calls = compare_calls(old_id, new_id, graphs, successor_of);
  const Description *old_code = graphs.old_graph.descriptions[old_id].get();
  const Description *new_code = graphs.new_graph.descriptions[new_id].get();
  if (have_comparable_blocks(old_code, new_code))
    if (std::optional<BodyFit> fit = fit_of_code(*old_code, *new_code, calls))
      return *fit;
  if (!graphs.probes)
    return fit_of_lines(ordered(old_body.lines), ordered(new_body.lines), calls, incomplete);

  std::optional<uint64_t> checksum = old_body.checksums.only();
  if (!checksum || new_body.checksums.empty())
    return BodyFit::Unclear;
  if (!new_body.checksums.contains(*checksum))
    return BodyFit::Misfit;
  if (calls.moved + calls.lost == 0)
    return BodyFit::Exact;
  return incomplete ? BodyFit::Unclear : BodyFit::Misfit;
}

BodyFit fit_in_place(OldId old_id, NewId new_id, const Pairing &pairing) {
  return fit_in_place(old_id, new_id, pairing.graphs(),
                      [&](OldId callee) { return pairing.main_successor(callee); });
}

bool misfits_its_namesake(OldId id, const Pairing &pairing) {
  std::optional<NewId> namesake = pairing.graphs().old_graph.namesakes[id];
  return namesake && fit_in_place(id, *namesake, pairing) == BodyFit::Misfit;
}

} // namespace sprof::matcher
