#include "matcher/locations/sequence.h"

#include "matcher/weights.h"

#include <algorithm>
#include <limits>

namespace sprof::matcher {
namespace {

constexpr uint32_t kDiscriminatorBits = std::numeric_limits<uint32_t>::digits;

uint64_t count_of(const OldCall &call) { return call.count; }
uint64_t count_of(const NewCall &) { return 0; }

/// Keeps the hottest calls and, of equally hot ones, the earliest. Calls that tie with the first
/// one left out are left out too; otherwise the order of ids would choose among them.
template <class CallType> void keep_hottest(std::vector<CallType> &calls) {
  if (calls.size() <= weights::kMaxCalleesPerLine)
    return;
  auto ranks_higher = [](const CallType &a, const CallType &b) {
    return count_of(a) != count_of(b) ? count_of(a) > count_of(b) : a.location < b.location;
  };
  std::ranges::sort(calls, ranks_higher);
  CallType first_left_out = calls[weights::kMaxCalleesPerLine];
  std::erase_if(calls, [&](const CallType &call) { return !ranks_higher(call, first_left_out); });
}

void add_callees(const OldCall &call, const BodyComparison &comparison,
                 std::vector<Callee> &callees) {
  Word base_name = comparison.base_names.of_old[call.callee];
  if (!comparison.pairing.is_paired(call.callee))
    callees.push_back({.new_id = std::nullopt, .base_name = base_name, .unpaired = true});
  for (NewId successor : comparison.considered_successors(call.callee))
    callees.push_back({.new_id = successor, .base_name = base_name});
}

void add_callees(const NewCall &call, const BodyComparison &comparison,
                 std::vector<Callee> &callees) {
  if (call.callee)
    callees.push_back({.new_id = call.callee,
                       .base_name = comparison.base_names.of_new[*call.callee],
                       .unpaired = !comparison.pairing.is_paired(*call.callee)});
  else
    callees.push_back({.new_id = std::nullopt, .indirect = true});
}

template <class CallType>
Sequence make_sequence(const Body<CallType> &body, const BodyComparison &comparison,
                       Offsets offsets) {
  Sequence sequence;
  sequence.elements.reserve(body.lines.size());
  sequence.callees.reserve(body.calls.size());
  auto next_call = body.calls.begin();
  std::vector<CallType> calls;
  for (uint32_t first = 0, end = 0; first < body.lines.size(); first = end) {
    Location location = body.lines[first].location;
    Element element{.offset = location.line, .first_line = first};
    for (; end < body.lines.size() && body.lines[end].location.line == element.offset; end++)
      element.discriminators |= 1U << (body.lines[end].location.discriminator % kDiscriminatorBits);
    element.end_line = end;
    calls.clear();
    for (; next_call != body.calls.end() && next_call->location.line == element.offset; ++next_call)
      calls.push_back(*next_call);
    if (comparison.is_wrapped(location) != (offsets == Offsets::Wrapped) ||
        comparison.is_unseen_prologue(location))
      continue;

    keep_hottest(calls);
    element.first_callee = static_cast<uint32_t>(sequence.callees.size());
    for (const CallType &call : calls)
      add_callees(call, comparison, sequence.callees);
    element.end_callee = static_cast<uint32_t>(sequence.callees.size());
    sequence.elements.push_back(element);
  }
  return sequence;
}

} // namespace

std::optional<uint32_t> Sequence::find(uint32_t offset) const {
  auto found = std::ranges::lower_bound(elements, offset, {}, &Element::offset);
  if (found == elements.end() || found->offset != offset)
    return std::nullopt;
  return static_cast<uint32_t>(found - elements.begin());
}

Sequence make_old_sequence(const BodyComparison &comparison, Offsets offsets) {
  return make_sequence(comparison.old_body, comparison, offsets);
}

Sequence make_new_sequence(const BodyComparison &comparison, Offsets offsets) {
  Sequence sequence = make_sequence(comparison.new_body, comparison, offsets);
  if (const ProgramFunction *function = comparison.blocks; function && function->prologue)
    if (std::optional<uint32_t> index = sequence.find(*function->prologue))
      sequence.elements[*index].is_only_prologue = true;
  if (comparison.blocks && comparison.probes())
    for (const Place &place : comparison.blocks->places)
      if (std::optional<uint32_t> index = sequence.find(place.location.line))
        sequence.elements[*index].block = place.block;
  return sequence;
}

} // namespace sprof::matcher
