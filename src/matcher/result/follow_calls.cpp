#include "matcher/result/follow_calls.h"

#include "matcher/locations/counts.h"
#include "matcher/result/new_calls.h"
#include "matcher/weights.h"

#include <cmath>

namespace sprof::matcher {
namespace {

/// A number of calls, and how many of them were not inlined.
struct Calls {
  uint64_t all = 0;
  uint64_t outlined = 0;

  void add(const OldCall &call) {
    add_to(all, call.count);
    add_to(outlined, call.outlined);
  }
};

/// The entries of a new function that the profile lacks. Each term of a sum is whole, so that the
/// order of the terms cannot matter.
struct Gain {
  double estimated = 0;
  double sure = 0;

  /// `call` runs its count for each of `entries`.
  void add(const UncountedCall &call, Gain entries) {
    estimated += call.count == 0 ? 0 : std::round(call.count * entries.estimated);
    sure += call.is_sure ? std::round(call.count * entries.sure) : 0;
  }
};

class CallFollower {
public:
  CallFollower(const SearchState &state, Decisions &decisions)
      : state_(state), decisions_(decisions), old_graph_(state.graphs.old_graph),
        new_graph_(state.graphs.new_graph), recorded_(old_graph_.size()), lost_(old_graph_.size()),
        has_samples_(new_graph_.size()), gained_(new_graph_.size()) {}

  void run() && {
    count_lost_calls();
    count_gained_calls();
    for (OldId id : old_graph_.ids())
      if (lost_[id].all != 0)
        cool_down(id);
    for (NewId id : new_graph_.ids())
      if (!has_samples_[id] && gained_[id].sure >= weights::kMinEntryCount)
        give_entry_count(id);
  }

private:
  void count_lost_calls() {
    for (OldId caller : old_graph_.ids()) {
      std::span<const SuccessorDecision> successors = decisions_.successors_of(caller);
      for (const OldCall &call : old_graph_.bodies[caller].calls) {
        recorded_[call.callee].add(call);
        auto lost_it = [&](const SuccessorDecision &successor) {
          return !new_graph_.incomplete[successor.pair.new_id] &&
                 decisions_.is_gone(call, successor);
        };
        if (!successors.empty() && std::ranges::all_of(successors, lost_it))
          lost_[call.callee].add(call);
      }
    }
  }

  void count_gained_calls() {
    for (const SuccessorDecision &successor : decisions_.successors) {
      if (old_graph_.has_body(successor.pair.old_id))
        has_samples_[successor.pair.new_id] = true;
      for (const Extraction &extraction : successor.extractions)
        has_samples_[extraction.helper] = true;
    }
    for (const UncountedCall &call : list_added_calls(state_, decisions_))
      gained_[call.callee].add(call, {1, 1});
    for (NewId id : unsampled_functions_top_down())
      if (Gain entries = gained_[id]; entries.estimated != 0)
        for (const UncountedCall &call : list_calls_per_entry(id, new_graph_))
          if (call.callee != id)
            gained_[call.callee].add(call, entries);
  }

  /// Each comes after the others that call it. Those that a cycle leads to are left out.
  std::vector<NewId> unsampled_functions_top_down() const {
    auto is_unsampled = [&](NewId id) { return !has_samples_[id] && new_graph_.has_body(id); };
    IdVector<NewId, uint32_t> callers_to_come(new_graph_.size());
    std::vector<NewId> order;
    for (NewId id : new_graph_.ids()) {
      for (NewId caller : new_graph_.callers[id])
        callers_to_come[id] += caller != id && is_unsampled(caller) ? 1 : 0;
      if (is_unsampled(id) && callers_to_come[id] == 0)
        order.push_back(id);
    }
    for (size_t i = 0; i < order.size(); i++)
      for (NewId callee : new_graph_.callees[order[i]])
        if (callee != order[i] && --callers_to_come[callee] == 0 && is_unsampled(callee))
          order.push_back(callee);
    return order;
  }

  std::optional<flow::Flow> flow_without_loops(NewId id) const {
    std::optional<flow::Flow> flow = analyse_flow(new_graph_.blocks[id]);
    bool is_known = flow && new_graph_.descriptions[id];
    return is_known && !flow->has_loops() ? flow : std::nullopt;
  }

  void cool_down(OldId id) {
    std::span<const SuccessorDecision> successors = decisions_.successors_of(id);
    if (successors.size() != 1 || successors[0].is_beyond_repair())
      return;
    NewId successor = successors[0].pair.new_id;
    double replaced = gained_[successor].estimated / double(lost_[id].all);
    if (replaced > weights::kMaxReplacedShare || !flow_without_loops(successor))
      return;
    auto kept_of = [&](uint64_t Calls::*kind) {
      auto lost = double(lost_[id].*kind);
      return lost == 0 ? 1 : 1 - (1 - replaced) * lost / double(recorded_[id].*kind);
    };
    decisions_.coolings[id] = {kept_of(&Calls::outlined), replaced, kept_of(&Calls::all)};
  }

  void give_entry_count(NewId id) {
    std::optional<flow::Flow> flow = flow_without_loops(id);
    // A line profile lacks most functions of one block, which leave no instruction of their own.
    if (!flow || (!state_.graphs.probes && flow->block_count() == 1))
      return;
    constexpr double kMaxCount = 0x1p63;
    EnteredFunction entered{id, static_cast<uint64_t>(std::min(gained_[id].sure, kMaxCount))};
    for (const Place &place : new_graph_.blocks[id]->places)
      if (place.block != kNoBlock && flow->representative(place.block) == 0)
        entered.locations.push_back(base_of(place.location));
    sort_unique(entered.locations);
    decisions_.entered.push_back(std::move(entered));
  }

  const SearchState &state_;
  Decisions &decisions_;
  const OldGraph &old_graph_;
  const NewGraph &new_graph_;
  IdVector<OldId, Calls> recorded_;
  IdVector<OldId, Calls> lost_;
  IdVector<NewId, bool> has_samples_;
  IdVector<NewId, Gain> gained_;
};

} // namespace

void follow_calls(const SearchState &state, Decisions &decisions) {
  CallFollower(state, decisions).run();
}

} // namespace sprof::matcher
