#include "matcher/renames/search.h"

#include "matcher/graph/body_fit.h"
#include "matcher/locations/wrapper.h"
#include "matcher/renames/candidates.h"
#include "matcher/renames/leftovers.h"
#include "matcher/renames/signs_of_change.h"
#include "matcher/renames/splits.h"
#include "matcher/weights.h"
#include "support/for_each_index.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>

#include <algorithm>

namespace sprof::matcher {
namespace {

using namespace weights;

/// The best pair of one function, and the score of its second best.
struct TopTwo {
  const ScoredPair *best = nullptr;
  float second_score = 0;

  void offer(const ScoredPair &pair, const Graphs &graphs) {
    const ScoredPair *loser = &pair;
    if (!best || ranks_higher(pair, *best, graphs))
      loser = std::exchange(best, &pair);
    if (loser)
      second_score = std::max(second_score, loser->score);
  }
};

template <class Id> std::vector<Id> awaiting_rename(const Pairing &pairing) {
  std::vector<Id> ids;
  for (Id id : pairing.graphs().graph_of(Id{}).ids())
    if (pairing.awaits_rename(id))
      ids.push_back(id);
  return ids;
}

/// sort_unique() for ids below `count`. Many of them are sorted faster by marking.
template <class Id> void sort_ids(std::vector<Id> &ids, size_t count) {
  constexpr size_t kMarksPerSortedId = 1024;
  if (ids.size() * kMarksPerSortedId < count)
    return sort_unique(ids);
  llvm::BitVector marks(static_cast<unsigned>(count));
  for (Id id : ids)
    marks.set(static_cast<unsigned>(id));
  ids.clear();
  for (unsigned id : marks.set_bits())
    ids.push_back(Id{id});
}

class Search {
public:
  explicit Search(SearchState &state)
      : state_(state), graphs_(state.graphs), pairing_(state.pairing),
        initial_pairs_(pairing_.all().size()), old_ids_(awaiting_rename<OldId>(pairing_)),
        new_ids_(awaiting_rename<NewId>(pairing_)), objections_(state),
        scored_(graphs_.old_graph.size()) {}

  void run() {
    if (old_ids_.empty() && new_ids_.empty())
      return;
    if (!old_ids_.empty())
      parse_names();
    for (PairId pair : pairing_.all().ids())
      to_align_.push_back(pair);
    if (!graphs_.doubted.namesakes.empty())
      pair_misfits_first();
    for (Threshold threshold : kThresholds)
      accept_all_at(threshold);
    add_remaining_namesakes();
    for (int round = 0; round < kMaxSplitOrJoinRounds && add_splits_and_joins(); round++)
      accept_all_at(kThresholds.back());
  }

private:
  /// The reviewed pairs are parsed too, because they teach the first rules.
  void parse_names() {
    std::vector<OldId> settled_olds;
    std::vector<NewId> settled_news;
    for (auto [old_id, new_id] : graphs_.settled) {
      settled_olds.push_back(old_id);
      settled_news.push_back(new_id);
    }
    state_.names.parse_or_defer(old_ids_, new_ids_);
    state_.names.parse(settled_olds, settled_news);
    state_.names.learn_rules(pairing_);
  }

  template <class Id> void drop_paired(std::vector<Id> &ids) const {
    std::erase_if(ids, [&](Id id) { return !pairing_.awaits_rename(id); });
  }

  /// Groups that were too large to be candidates shrink as pairs are made. That is worth a new
  /// index only at the lowest threshold, where nothing else will find them.
  bool index_is_outdated(Threshold threshold) const {
    return threshold.score == kMinScore &&
           !kMinLiveIndexShare.is_reached(new_ids_.size(), indexed_count_);
  }

  void accept_all_at(Threshold threshold) {
    bool rules_changed = false;
    for (int round = 0; round < kMaxLearningRounds; round++) {
      drop_paired(old_ids_);
      drop_paired(new_ids_);
      if (!candidates_ || rules_changed || index_is_outdated(threshold)) {
        candidates_.emplace(state_, new_ids_);
        indexed_count_ = new_ids_.size();
        to_score_ = old_ids_;
      }
      near_threshold_ = old_ids_;
      do {
        align_callers();
        score_candidates();
      } while (accept_best(threshold));
      rules_changed = state_.names.learn_rules(pairing_);
      if (!rules_changed)
        return;
    }
  }

  /// `sort<$_0>` fits its namesake until it is known that `$_0` has become `$_1`. So the doubted
  /// functions that do not fit are paired before any that may only seem to.
  void pair_misfits_first() {
    accepts_only_misfits_ = true;
    accept_all_at(kMisfitThreshold);
    accepts_only_misfits_ = false;
  }

  template <class Id> bool has_callee_awaiting_rename(Id caller) const {
    return std::ranges::any_of(graphs_.graph_of(caller).callees[caller],
                               [&](Id callee) { return pairing_.awaits_rename(callee); });
  }

  /// A vote about an old callee that is paired already can only lead to a split.
  bool has_votes_to_give(const Pair &pair) const {
    if (has_callee_awaiting_rename(pair.old_id))
      return true;
    return graphs_.policy.finds_splits && (pair.renamed || has_callee_awaiting_rename(pair.new_id));
  }

  /// A huge function is aligned only a few times, however many of its callees get paired.
  size_t allowed_alignments(const Pair &pair) const {
    size_t cells = graphs_.old_graph.bodies[pair.old_id].lines.size() *
                   graphs_.new_graph.bodies[pair.new_id].lines.size();
    size_t budget = kAlignmentBudget * state_.options.limits.max_alignment_cells;
    return cells == 0 ? 0 : std::clamp<size_t>(budget / cells, 1, kMaxAlignmentsPerPair);
  }

  /// Adds the votes that came or went to `changed`.
  void update_votes(PairId id, std::vector<Vote> &changed) {
    const Pair &pair = pairing_[id];
    CallerVotes &caller = state_.votes[id];
    if (pair.displaced || caller.alignments >= allowed_alignments(pair))
      return;
    std::vector<Vote> former = std::exchange(caller.votes, {});
    if (!has_votes_to_give(pair))
      return;

    BodyComparison comparison = state_.compare_bodies(pair);
    bool stays_unchanged =
        caller.alignments > 0 && !caller.edited && graphs_.policy.trusts_unedited_callers;
    Placement placement = stays_unchanged ? Placement() : locate(comparison);
    caller.alignments++;
    caller.edited = !placement.unchanged;
    if (std::optional<WrappedBody> body = find_wrapped_body(comparison, placement))
      caller.votes = cast_votes(compare_with_callee(comparison, body->function), body->placement);
    else
      caller.votes = cast_votes(comparison, placement);
    std::ranges::set_symmetric_difference(former, caller.votes, std::back_inserter(changed));
  }

  void align_callers() {
    sort_ids(to_align_, pairing_.all().size());
    std::vector<PerWorker<std::vector<Vote>>> changed(
        worker_count(to_align_.size(), state_.options.threads));
    for_each_index(to_align_.size(), changed,
                   [&](size_t i, std::vector<Vote> &votes) { update_votes(to_align_[i], votes); });
    for (const std::vector<Vote> &votes : changed)
      for (const Vote &vote : votes)
        to_score_.push_back(vote.old_callee);
    to_align_.clear();
  }

  /// An old function, and the candidates for it that await a rename.
  struct Choice {
    Neighbourhood old_function;
    std::vector<NewId> candidates;
  };

  Choice choice_for(OldId id) const {
    Choice choice{neighbourhood_of(id, state_), {}};
    choice.candidates = candidates_->of(choice.old_function);
    drop_paired(choice.candidates);
    return choice;
  }

  void score(const Choice &choice) {
    prefetch_for_scoring(choice.candidates, state_);
    for (NewId candidate : choice.candidates) {
      ScoredPair pair = score_pair(choice.old_function, candidate, state_);
      if (pair.score >= kMinRivalScore && !objections_.to(pair, choice.old_function))
        scored_[pair.old_id].push_back(pair);
    }
  }

  /// Parses the deferred names of the old functions first.
  void parse_and_score(std::span<const Choice> choices) {
    std::vector<OldId> ids;
    ids.reserve(choices.size());
    for (const Choice &choice : choices)
      ids.push_back(choice.old_function.old_id);
    state_.names.parse(ids, {});
    for_each_index(choices.size(), state_.options.threads, [&](size_t i) { score(choices[i]); });
  }

  void score_candidates() {
    drop_paired(to_score_);
    sort_ids(to_score_, scored_.size());
    std::vector<PerWorker<std::vector<Choice>>> deferred(
        worker_count(to_score_.size(), state_.options.threads));
    for_each_index(to_score_.size(), deferred, [&](size_t i, std::vector<Choice> &later) {
      OldId id = to_score_[i];
      scored_[id].clear();
      Choice choice = choice_for(id);
      if (!choice.candidates.empty() && state_.names.is_deferred(id))
        later.push_back(std::move(choice));
      else
        score(choice);
    });
    std::ranges::for_each(deferred, [&](const auto &choices) { parse_and_score(choices); });
    near_threshold_.insert(near_threshold_.end(), to_score_.begin(), to_score_.end());
    to_score_.clear();
  }

  /// `pair` is the best of both its functions, and `lead` points ahead of any other.
  static bool is_acceptable(const ScoredPair &pair, float lead, Threshold threshold,
                            bool is_first_rename) {
    if (pair.score < threshold.score || lead < threshold.lead)
      return false;
    if (pair.evidence.position)
      return true;
    return lead >= kMinLead &&
           (!is_first_rename || pair.evidence.content || pair.score >= kMinFirstRenameScore);
  }

  /// Returns whether it accepted any pair.
  bool accept_best(Threshold threshold) {
    drop_paired(near_threshold_);
    sort_ids(near_threshold_, scored_.size());
    std::vector<TopTwo> of_old;
    llvm::DenseMap<uint32_t, TopTwo> of_new;
    for (OldId id : std::exchange(near_threshold_, {})) {
      TopTwo top;
      for (const ScoredPair &pair : scored_[id]) {
        bool can_win_or_spoil = pair.score >= threshold.score - threshold.lead;
        if (can_win_or_spoil && pairing_.awaits_rename(pair.new_id)) {
          top.offer(pair, graphs_);
          of_new[static_cast<uint32_t>(pair.new_id)].offer(pair, graphs_);
        }
      }
      if (top.best) {
        of_old.push_back(top);
        near_threshold_.push_back(id);
      }
    }

    bool is_first_rename = pairing_.all().size() == initial_pairs_;
    std::vector<const ScoredPair *> accepted;
    for (const TopTwo &top : of_old) {
      const ScoredPair &pair = *top.best;
      const TopTwo &rivals = of_new[static_cast<uint32_t>(pair.new_id)];
      float lead = pair.score - std::max(top.second_score, rivals.second_score);
      if (rivals.best == &pair && is_acceptable(pair, lead, threshold, is_first_rename) &&
          (!accepts_only_misfits_ || misfits_its_namesake(pair.old_id, pairing_)))
        accepted.push_back(&pair);
    }
    for (const ScoredPair *pair : accepted)
      add(*pair);
    return !accepted.empty();
  }

  /// A new pair is evidence about its callers and callees, so those are looked at again.
  void add(const ScoredPair &pair) {
    auto first_added = static_cast<uint32_t>(pairing_.all().size());
    state_.add(pairing_.pair_of(pair.old_id, pair.new_id, pair.evidence, pair.score));
    revisit_pairs_from(first_added);
  }

  void revisit_pairs_from(uint32_t first) {
    for (uint32_t added = first; added < pairing_.all().size(); added++) {
      to_align_.push_back(PairId{added});
      OldId id = pairing_[PairId{added}].old_id;
      for (OldId caller : graphs_.old_graph.callers[id]) {
        to_score_.push_back(caller);
        std::ranges::copy(pairing_.pairs_of(caller), std::back_inserter(to_align_));
      }
      std::ranges::copy(graphs_.old_graph.callees[id], std::back_inserter(to_score_));
    }
  }

  /// A doubted function that found no better pair keeps its name.
  void add_remaining_namesakes() {
    auto first_added = static_cast<uint32_t>(pairing_.all().size());
    state_.pairing.add_remaining_namesakes();
    if (pairing_.all().size() == first_added)
      return;
    state_.votes.resize(pairing_.all().size());
    revisit_pairs_from(first_added);
    accept_all_at(kThresholds.back());
  }

  bool add_splits_and_joins() {
    std::vector<ScoredPair> found = find_splits_and_joins(state_, objections_);
    for (const ScoredPair &pair : found)
      add(pair);
    return !found.empty();
  }

  SearchState &state_;
  const Graphs &graphs_;
  const Pairing &pairing_;
  size_t initial_pairs_;
  /// The functions that awaited a rename when the current threshold began.
  std::vector<OldId> old_ids_;
  std::vector<NewId> new_ids_;
  Objections objections_;
  std::optional<Candidates> candidates_;
  size_t indexed_count_ = 0;
  bool accepts_only_misfits_ = false;
  /// The pairs of each old function that nothing objects to.
  IdVector<OldId, std::vector<ScoredPair>> scored_;
  /// The pairs whose votes, and the old functions whose scores, may be out of date.
  std::vector<PairId> to_align_;
  std::vector<OldId> to_score_;
  /// The old functions that may have a pair near the current threshold.
  std::vector<OldId> near_threshold_;
};

} // namespace

void find_renames(SearchState &state) {
  Search(state).run();
  // An explanation scores pairs that the search did not.
  if (!state.options.explain.empty())
    state.names.parse_all_deferred();
  bool is_one_build = state.graphs.policy.needs_signs_of_change ? !shows_change(state)
                                                                : has_paired_only_leftovers(state);
  if (is_one_build)
    state.take_as_one_build();
}

} // namespace sprof::matcher
