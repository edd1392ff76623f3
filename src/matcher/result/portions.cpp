#include "matcher/result/portions.h"

#include "matcher/result/call_counts.h"

#include <algorithm>
#include <map>

namespace sprof::matcher {
namespace {

/// The calls that go to each successor but a main one.
using RedirectedCalls = std::map<std::pair<OldId, NewId>, CallCounts>;

CallCounts calls_of(OldId callee, const OldGraph &graph) {
  CallCounts counts;
  for (OldId caller : graph.callers[callee])
    for (const OldCall &call : graph.bodies[caller].calls)
      if (call.callee == callee)
        counts.add(call);
  return counts;
}

/// A record holds the samples of the calls that were not inlined, so those decide if there are any.
double share_of(const CallCounts &part, const CallCounts &whole, size_t successors) {
  if (whole.outlined > 0)
    return double(part.outlined) / double(whole.outlined);
  return whole.all > 0 ? double(part.all) / double(whole.all) : 1 / double(successors);
}

/// The main successor gets what the others leave.
void divide(std::span<SuccessorDecision> successors, const OldGraph &graph,
            RedirectedCalls &redirected) {
  OldId id = graph.main_versions[successors[0].pair.old_id];
  CallCounts whole = calls_of(id, graph);
  double rest = 1;
  for (size_t i = successors.size() - 1; i > 0; i--) {
    double share = share_of(redirected[{id, successors[i].pair.new_id}], whole, successors.size());
    successors[i].portion = {std::max(0.0, rest - share), rest};
    rest = successors[i].portion.from;
  }
  successors[0].portion = {0, rest};
}

/// The share of each successor among those that `has` accepts. Empty if that is all or none of
/// them.
template <class Has>
std::vector<double> shares_among(std::span<const SuccessorDecision> successors, Has has) {
  std::vector<double> shares;
  double sum = 0;
  size_t count = 0;
  for (const SuccessorDecision &successor : successors) {
    bool takes_part = has(successor) && !successor.portion.empty();
    sum += shares.emplace_back(takes_part ? successor.portion.size() : 0);
    count += takes_part || successor.portion.empty() ? 1 : 0;
  }
  if (sum == 0 || count == successors.size())
    return {};
  for (double &share : shares)
    share /= sum;
  return shares;
}

void divide_locations(std::span<SuccessorDecision> successors, const Decisions &decisions) {
  const OldBody &body = decisions.graphs.old_graph.bodies[successors[0].pair.old_id];
  for (const Line &line : body.lines) {
    auto has_location = [&](const SuccessorDecision &successor) {
      return decisions.fate_of(line.location, successor) != LocationFate::Dropped;
    };
    auto has_call = [&](const SuccessorDecision &successor) {
      return std::ranges::any_of(body.calls_at(line.location), [&](const OldCall &call) {
        return !decisions.is_gone(call, successor);
      });
    };
    std::vector<double> of_count = shares_among(successors, has_location);
    std::vector<double> of_calls = shares_among(successors, has_call);
    if (of_count.empty() && of_calls.empty())
      continue;
    for (size_t i = 0; i < successors.size(); i++) {
      double share = of_count.empty() ? successors[i].portion.size() : of_count[i];
      successors[i].shares.push_back(
          {line.location, share, of_calls.empty() ? share : of_calls[i]});
    }
  }
}

} // namespace

void assign_portions(Decisions &decisions) {
  std::span<SuccessorDecision> successors = decisions.successors;
  RedirectedCalls redirected;
  for (const SuccessorDecision &caller : successors)
    for (const Redirect &redirect : caller.redirects)
      if (redirect.new_callee)
        redirected[{redirect.call->callee, *redirect.new_callee}].add(*redirect.call);
  for_each_run(
      successors, [](const SuccessorDecision &successor) { return successor.pair.old_id; },
      [&](std::span<SuccessorDecision> of_one_function) {
        if (of_one_function.size() == 1)
          return;
        divide(of_one_function, decisions.graphs.old_graph, redirected);
        divide_locations(of_one_function, decisions);
      });
}

} // namespace sprof::matcher
