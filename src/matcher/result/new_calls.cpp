#include "matcher/result/new_calls.h"

#include "matcher/locations/counts.h"
#include "support/for_each_index.h"

#include <limits>
#include <set>

namespace sprof::matcher {
namespace {

constexpr double kUnknownCount = std::numeric_limits<double>::infinity();

/// How often the blocks of one function run, given the counts of some.
class BlockCounts {
public:
  BlockCounts(const ProgramFunction &function, const flow::Flow &flow, flow::KnownCounts known)
      : known_(std::move(known)), ranges_(flow.ranges(known_)), estimates_(flow.estimates(known_)) {
    for (const Place &place : function.places)
      if (place.block != kNoBlock)
        blocks_.emplace(base_of(place.location), place.block);
  }

  void estimate(Location site, UncountedCall &call) const {
    auto found = blocks_.find(site);
    if (found == blocks_.end())
      return;
    flow::Block block = found->second;
    auto [low, high] = ranges_[block];
    call.is_sure = known_[block] || low == high;
    call.count = known_[block].value_or(std::max(low, std::min(estimates_[block], high)));
  }

private:
  flow::KnownCounts known_;
  std::vector<flow::CountRange> ranges_;
  std::vector<double> estimates_;
  std::map<Location, flow::Block> blocks_;
};

using CountedCalls = std::set<std::pair<Location, NewId>>;

/// `known_counts` is given the function's flow, if that can be analysed.
template <class KnownCountsOf>
std::vector<UncountedCall> list_calls(NewId caller, const NewGraph &graph,
                                      const CountedCalls &counted, KnownCountsOf known_counts) {
  std::optional<BlockCounts> counts;
  if (std::optional<flow::Flow> flow = analyse_flow(graph.blocks[caller]))
    counts.emplace(*graph.blocks[caller], *flow, known_counts(*flow));
  std::vector<UncountedCall> calls;
  for (const NewCall &call : graph.bodies[caller].calls) {
    if (!call.callee || counted.contains({call.location, *call.callee}))
      continue;
    calls.push_back({*call.callee, kUnknownCount});
    if (counts)
      counts->estimate(call.location, calls.back());
  }
  return calls;
}

std::vector<UncountedCall> list_added_calls(const SuccessorDecision &successor,
                                            const SearchState &state) {
  BodyComparison comparison = state.compare_bodies(successor.pair);
  CountedCalls counted;
  for (const OldCall &call : comparison.old_body.calls)
    if (std::optional<Location> to = successor.placement.place_of(call.location))
      for (NewId callee : comparison.considered_successors(call.callee))
        counted.emplace(*to, callee);
  return list_calls(successor.pair.new_id, state.graphs.new_graph, counted,
                    [&](const flow::Flow &flow) {
                      return placed_counts(comparison, flow, successor.placement.moves);
                    });
}

} // namespace

std::vector<UncountedCall> list_added_calls(const SearchState &state, const Decisions &decisions) {
  std::vector<std::vector<UncountedCall>> by_successor(decisions.successors.size());
  for_each_index(by_successor.size(), state.options.threads, [&](size_t i) {
    if (!decisions.successors[i].placement.unchanged)
      by_successor[i] = list_added_calls(decisions.successors[i], state);
  });
  std::vector<UncountedCall> calls;
  for (const std::vector<UncountedCall> &more : by_successor)
    calls.insert(calls.end(), more.begin(), more.end());
  return calls;
}

std::vector<UncountedCall> list_calls_per_entry(NewId caller, const NewGraph &graph) {
  return list_calls(caller, graph, {}, [](const flow::Flow &flow) {
    flow::KnownCounts known(flow.block_count());
    known[0] = 1;
    return known;
  });
}

} // namespace sprof::matcher
