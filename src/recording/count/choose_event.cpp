#include "recording/count/choose_event.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <tuple>

namespace sprof::recording {
namespace {

using llvm::StringRef;

/// What makes an event fire, by rising worth.
enum class Trigger : uint8_t { Other, Time, Instructions, Branches };

/// "cycles" for "cycles:u", "cycles/period=1000/u" and "cpu_core/cycles/u".
StringRef plain_name(StringRef name) {
  auto [first, rest] = name.split('/');
  StringRef inner = rest.split('/').first.split(',').first;
  if (!inner.empty() && !inner.contains('='))
    first = inner;
  // The colon of a tracepoint, as in "sched:sched_switch", is not before modifiers.
  constexpr StringRef kModifiers = "ukhIGHpPSDWebR";
  auto [stem, suffix] = first.rsplit(':');
  return suffix.find_first_not_of(kModifiers) == suffix.npos ? stem : first;
}

Trigger trigger_of(StringRef full_name) {
  std::string lowered = plain_name(full_name).lower();
  StringRef name = lowered;
  auto is_any = [&](std::initializer_list<StringRef> parts) {
    return llvm::any_of(parts, [&](StringRef part) { return name.starts_with(part); });
  };
  if (is_any({"branches", "branch-instructions", "br_inst_retired", "br_retired", "ex_ret_brn_tkn",
              "retired_taken_branch", "branch-brs"}))
    return Trigger::Branches;
  if (is_any({"instructions", "inst_retired", "ex_ret_instr"}))
    return Trigger::Instructions;
  // Text that names no event is most likely of perf's default.
  if (name.empty() || is_any({"cycles", "cpu-cycles", "cpu_cycles", "ref-cycles", "cpu-clock",
                              "task-clock", "cpu_clk_unhalted"}))
    return Trigger::Time;
  return Trigger::Other;
}

/// Without branch records, an event that fires at branches says little about the code between.
bool is_even(const EventSamples &event) {
  Trigger trigger = trigger_of(event.name);
  return event.has_branches || trigger == Trigger::Time || trigger == Trigger::Instructions;
}

auto worth(const EventSamples &event) {
  return std::tuple(event.samples != 0, event.has_branches, is_even(event), trigger_of(event.name),
                    event.samples);
}

} // namespace

Result<std::vector<uint32_t>> choose_event(std::span<const EventSamples> events,
                                           const std::string &wanted,
                                           std::vector<std::string> &warnings) {
  const EventSamples *best = nullptr;
  std::vector<std::string> names;
  for (const EventSamples &event : events) {
    bool is_allowed = wanted.empty() || event.name == wanted || plain_name(event.name) == wanted;
    if (is_allowed && (best == nullptr || worth(event) > worth(*best)))
      best = &event;
    if (!event.name.empty())
      names.push_back(event.name);
  }
  if (best == nullptr && !wanted.empty())
    return Error{ErrorCode::InvalidArgument,
                 "there is no event " + wanted + "; " +
                     (names.empty() ? "the recording names none"
                                    : "the recording has " + llvm::join(names, ", "))};
  if (best != nullptr && best->samples != 0 && wanted.empty() && !is_even(*best))
    warnings.push_back("the event " + best->name +
                       " is not known to follow time or instructions, so the counts may be far "
                       "from how often code ran; record with `-e cpu-clock:u`");

  std::vector<uint32_t> chosen;
  for (uint32_t i = 0; i < events.size(); i++) {
    bool is_same_event = plain_name(events[i].name) == plain_name(best->name) &&
                         (events[i].has_branches == best->has_branches || events[i].samples == 0);
    if (best->name == wanted ? events[i].name == wanted : is_same_event)
      chosen.push_back(i);
  }
  return chosen;
}

} // namespace sprof::recording
