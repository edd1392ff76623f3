#include "matcher/result/follow_calls.h"

#include "matcher/locations/counts.h"
#include "matcher/result/call_counts.h"
#include "matcher/result/new_calls.h"
#include "matcher/weights.h"

#include <cmath>

namespace sprof::matcher {
namespace {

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
      if (lost_[id].all != 0 && state_.graphs.has_plain_records)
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
    std::map<NewId, Gain> arriving;
    for (const UncountedCall &call : list_added_calls(state_, decisions_))
      arriving[call.callee].add(call, {1, 1});
    for (int depth = 0; depth < weights::kMaxGainDepth; depth++)
      arriving = pass_on(arriving);
  }

  /// Adds `gains` to their functions, and returns what the callees of those gain in turn.
  std::map<NewId, Gain> pass_on(const std::map<NewId, Gain> &gains) {
    std::map<NewId, Gain> of_callees;
    for (auto [id, gain] : gains) {
      gained_[id].estimated += gain.estimated;
      gained_[id].sure += gain.sure;
      if (gain.estimated == 0)
        continue;
      // A function with samples keeps them as they are, so its callees must not be made hotter.
      if (has_samples_[id])
        gain.sure = 0;
      auto [calls, is_new] = calls_per_entry_.try_emplace(id);
      if (is_new)
        calls->second = list_calls_per_entry(id, new_graph_);
      for (const UncountedCall &call : calls->second)
        if (call.callee != id)
          of_callees[call.callee].add(call, gain);
    }
    return of_callees;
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
    if (new_graph_.address_taken[successor] || replaced > weights::kMaxReplacedShare ||
        !flow_without_loops(successor))
      return;
    auto kept_of = [&](uint64_t CallCounts::*kind) {
      auto lost = double(lost_[id].*kind);
      return lost == 0 ? 1 : 1 - (1 - replaced) * lost / double(recorded_[id].*kind);
    };
    decisions_.coolings[id] = {kept_of(&CallCounts::outlined), replaced, kept_of(&CallCounts::all)};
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
  IdVector<OldId, CallCounts> recorded_;
  IdVector<OldId, CallCounts> lost_;
  IdVector<NewId, bool> has_samples_;
  IdVector<NewId, Gain> gained_;
  std::map<NewId, std::vector<UncountedCall>> calls_per_entry_;
};

} // namespace

void follow_calls(const SearchState &state, Decisions &decisions) {
  CallFollower(state, decisions).run();
}

} // namespace sprof::matcher
