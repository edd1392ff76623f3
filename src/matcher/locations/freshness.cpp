#include "matcher/locations/freshness.h"

#include "matcher/graph/new_bodies.h"
#include "matcher/locations/unchanged.h"
#include "matcher/weights.h"
#include "names/toolchain_symbols.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <map>

namespace sprof::matcher {
namespace {

Freshness freshness_by_checksum(const BodyComparison &comparison) {
  std::optional<uint64_t> checksum = comparison.old_body.checksums.only();
  if (!checksum || comparison.new_body.checksums.empty())
    return Freshness::Unchecked;
  return comparison.new_body.checksums.contains(*checksum) ? Freshness::Fresh
                                                           : Freshness::FitsNoBody;
}

template <class Item> std::span<const Item> on_line(std::span<const Item> items, uint32_t line) {
  return std::ranges::equal_range(items, line, {},
                                  [](const Item &item) { return item.location.line; });
}

enum class CallPlace : uint8_t {
  Right,
  /// Its line exists, and the function makes this call on another.
  OtherLine,
  /// Its line does not exist, or calls nothing.
  NoCallThere,
  /// The compiler may have made it up, swapped it for another, or lost its line.
  Unknown,
};

/// `new_callees` is sorted.
CallPlace place_of(const OldCall &call, const BodyComparison &comparison,
                   std::span<const NewId> new_callees) {
  const NewBody &body = comparison.new_body;
  uint32_t line = call.location.line;
  if (comparison.is_wrapped(call.location) || line == 0)
    return CallPlace::Unknown;
  if (on_line(body.lines, line).empty())
    return CallPlace::NoCallThere;
  std::optional<NewId> callee = comparison.pairing.main_successor(call.callee);
  if (!callee || !std::ranges::binary_search(new_callees, *callee)) {
    Name name = comparison.pairing.graphs().old_graph.names[call.callee];
    bool is_from_source = name.has_text() && !is_compiler_made_callee(name.text());
    return is_from_source && on_line(body.calls, line).empty() ? CallPlace::NoCallThere
                                                               : CallPlace::Unknown;
  }
  bool is_made = std::ranges::any_of(on_line(body.calls, line), [&](const NewCall &made) {
    return !made.callee || made.callee == callee;
  });
  return is_made ? CallPlace::Right : CallPlace::OtherLine;
}

bool has_misplaced_calls(const BodyComparison &comparison) {
  std::span<const OldCall> old_calls = comparison.old_body.calls;
  auto is_in_place = [&](const OldCall &call) {
    return comparison.calls_agree(call.location, call.location);
  };
  if (std::ranges::all_of(old_calls, is_in_place))
    return false;

  std::vector<NewId> new_callees;
  for (const NewCall &call : comparison.new_body.calls)
    if (call.callee)
      new_callees.push_back(*call.callee);
  sort_unique(new_callees);
  double all = 0;
  double misplaced = 0;
  std::vector<OldId> in_right_place;
  std::vector<OldId> on_other_line;
  bool any_without_call = false;
  for (const OldCall &call : old_calls) {
    if (call.count == 0)
      continue;
    all += double(call.count);
    CallPlace place = place_of(call, comparison, new_callees);
    if (place == CallPlace::Right)
      in_right_place.push_back(call.callee);
    if (place == CallPlace::OtherLine)
      on_other_line.push_back(call.callee);
    any_without_call |= place == CallPlace::NoCallThere;
    if (place == CallPlace::OtherLine || place == CallPlace::NoCallThere)
      misplaced += double(call.count);
  }
  // When the optimiser merges code, it can show one call at a line nearby instead of its own.
  bool is_optimisers_work = !any_without_call && on_other_line.size() == 1 &&
                            std::ranges::count(in_right_place, on_other_line[0]) == 0;
  return !is_optimisers_work && misplaced > all * weights::kMaxMisplacedCallShare;
}

/// An incomplete body may lack any call, so only a callee that is sampled both where it is known to
/// be called and somewhere else raises a doubt. If two are repeated at one distance, the profile
/// holds the same code at two offsets.
Freshness freshness_if_incomplete(const BodyComparison &comparison) {
  llvm::SmallVector<const OldCall *> seen;
  llvm::SmallVector<const OldCall *> unseen;
  double all = 0;
  for (const OldCall &call : comparison.old_body.calls) {
    all += double(call.count);
    if (call.count != 0 && !comparison.is_wrapped(call.location))
      (comparison.calls_agree(call.location, call.location) ? seen : unseen).push_back(&call);
  }
  if (unseen.empty())
    return Freshness::Fresh;
  std::ranges::sort(seen, {},
                    [](const OldCall *call) { return std::pair(call->callee, call->location); });
  double repeated = 0;
  std::map<int64_t, OldId> callee_by_distance;
  bool repeats_code = false;
  for (const OldCall *call : unseen) {
    auto right = std::ranges::equal_range(seen, call->callee, {}, &OldCall::callee);
    if (right.empty() || right.front()->location.line == call->location.line)
      continue;
    repeated += double(call->count);
    int64_t distance = int64_t{call->location.line} - right.front()->location.line;
    repeats_code |=
        callee_by_distance.emplace(distance, call->callee).first->second != call->callee;
  }
  if (repeated <= all * weights::kMaxMisplacedCallShare)
    return Freshness::Fresh;
  return repeats_code ? Freshness::MisplacedCalls : Freshness::Unchecked;
}

/// The united body has the lines of all the definitions, so a profile can fit it and fit none.
bool fits_one_definition(const BodyComparison &united, NewId new_id) {
  const Graphs &graphs = united.pairing.graphs();
  auto fits = [&](const ProgramFunction *definition) {
    NewDraft draft = body_of(*definition, graphs.new_names);
    NewBody body = draft.body();
    BodyComparison alone{.pairing = united.pairing,
                         .base_names = united.base_names,
                         .old_body = united.old_body,
                         .new_body = body,
                         .likely_edited = united.likely_edited,
                         .max_cells = united.max_cells};
    return !definition->optimised && have_ordered_lines(alone) && locate(alone).unchanged &&
           !has_misplaced_calls(alone);
  };
  return std::ranges::any_of(graphs.new_graph.definitions[static_cast<size_t>(new_id)], fits);
}

} // namespace

Freshness freshness_of(const BodyComparison &comparison, NewId new_id, const Placement &placement) {
  if (!placement.unchanged)
    return Freshness::Repaired;
  if (placement.is_distrusted)
    return Freshness::Unaligned;
  if (comparison.is_same_code())
    return Freshness::Fresh;
  if (comparison.probes())
    return freshness_by_checksum(comparison);
  if (!have_ordered_lines(comparison))
    return Freshness::Unchecked;
  if (comparison.incomplete)
    return freshness_if_incomplete(comparison);
  if (bool definitions_differ = comparison.blocks == nullptr; definitions_differ)
    return fits_one_definition(comparison, new_id) ? Freshness::Fresh : Freshness::FitsNoBody;
  return has_misplaced_calls(comparison) ? Freshness::MisplacedCalls : Freshness::Fresh;
}

} // namespace sprof::matcher
