#include "matcher/renames/signs_of_change.h"

#include "matcher/graph/body_fit.h"
#include "matcher/locations/overlap.h"
#include "matcher/locations/unchanged.h"
#include "matcher/locations/wrapper.h"
#include "matcher/weights.h"
#include "support/for_each_index.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

using namespace weights;

bool has_other_checksum(OldId id, const Graphs &graphs) {
  std::optional<NewId> namesake = graphs.old_graph.namesakes[id];
  std::optional<uint64_t> old_checksum = graphs.old_graph.bodies[id].checksums.only();
  if (!namesake || !old_checksum)
    return false;
  std::optional<uint64_t> new_checksum = graphs.new_graph.bodies[*namesake].checksums.only();
  return new_checksum && new_checksum != old_checksum;
}

/// The user has said so, or has said that the newer profile lacks nothing.
bool is_known_rename(const Pair &pair, const Graphs &graphs) {
  return pair.renamed &&
         (pair.evidence.reviewed || !graphs.old_graph.may_live_elsewhere[pair.old_id]);
}

/// The share of their samples that two bodies have at the same locations.
double count_overlap(const OldBody &old_body, const NewBody &new_body) {
  auto old_samples = double(old_body.samples());
  auto new_samples = double(new_body.samples());
  double common = 0;
  for (const Line &line : old_body.lines)
    for (const Line &other :
         std::ranges::equal_range(new_body.lines, line.location, {}, &Line::location))
      if (line.count != 0 && other.count != 0)
        common += std::min(double(line.count) / old_samples, double(other.count) / new_samples);
  return common;
}

/// What one pair of functions shows.
struct Findings {
  /// Of the old function: those that the newer profile lacks under this name and at their location.
  uint64_t missing_samples = 0;
  bool is_sign = false;
  /// Renames among its callees that are signs.
  std::vector<PairId> callees = {};
};

class SignFinder {
public:
  explicit SignFinder(const SearchState &state)
      : state_(state), pairing_(state.pairing), old_graph_(state.graphs.old_graph),
        new_graph_(state.graphs.new_graph), is_inlined_(old_graph_.size()) {
    for (const OldBody &body : old_graph_.bodies)
      for (const OldCall &call : body.calls)
        if (call.was_inlined())
          is_inlined_[call.callee] = true;
  }

  bool run() && {
    auto compared = std::ranges::count_if(pairing_.all(), [&](const Pair &pair) {
      return !pair.renamed && old_graph_.has_body(pair.old_id) && new_graph_.has_body(pair.new_id);
    });
    while (findings_.size() < pairing_.all().size()) {
      examine_more_pairs();
      if (signs_.size() >= kMinSigns && double(signs_.size()) >= kMinSignShare * double(compared))
        return true;
    }
    return !signs_.empty() && double(explained_samples(std::move(signs_))) >=
                                  kMinExplainedShare * double(missing_samples());
  }

private:
  /// Doubles the number of pairs that have been examined, since the first few may show enough.
  void examine_more_pairs() {
    constexpr size_t kFirstPairs = 1024;
    size_t first = findings_.size();
    findings_.resize(std::min(pairing_.all().size(), std::max(kFirstPairs, 2 * first)));
    for_each_index(findings_.size() - first, state_.options.threads, [&](size_t index) {
      auto id = static_cast<PairId>(first + index);
      findings_[id] = pairing_[id].renamed ? examine_rename(pairing_[id]) : examine(pairing_[id]);
    });
    for (PairId id : findings_.ids() | std::views::drop(first)) {
      if (findings_[id].is_sign)
        signs_.push_back(id);
      std::ranges::copy(findings_[id].callees, std::back_inserter(signs_));
    }
    sort_unique(signs_);
  }

  NameLikeness::Level likeness_of(const Pair &pair) const {
    return compare(state_.names.form(pair.old_id), state_.names.form(pair.new_id)).level;
  }

  /// Whether each body has nearly all of the other, and enough that few functions would.
  bool have_same_body(const Pair &pair) const {
    BodyComparison comparison = state_.compare_bodies(pair);
    Placement placement = locate(comparison);
    Overlap overlap = overlap_of(comparison, placement);
    if (!kMinSameBodyShare.is_reached(overlap.lines,
                                      std::max(overlap.old_lines, overlap.new_lines)) ||
        overlap.calls != overlap.old_calls)
      return false;
    if (overlap.calls != 0)
      return placement.unchanged || overlap.calls > 1;
    return placement.unchanged && overlap.lines >= kMinDistinctiveLines &&
           count_overlap(comparison.old_body, comparison.new_body) >= kMinSameCountsShare;
  }

  /// Whether the names differ only in what a toolchain adds.
  bool is_redecorated(const Pair &pair) const {
    const NameForm &old_form = state_.names.form(pair.old_id);
    const NameForm &new_form = state_.names.form(pair.new_id);
    return likeness_of(pair) == NameLikeness::Same &&
           (old_form.original_hash == new_form.original_hash ||
            old_form.mangling != new_form.mangling);
  }

  Findings examine_rename(const Pair &pair) const {
    // One binary has all the variants of a constructor. A pair with a caller is judged there.
    bool has_new_hash = is_redecorated(pair) && !pair.evidence.position &&
                        !state_.names.form(pair.old_id).is_structor;
    return {.missing_samples = old_graph_.bodies[pair.old_id].samples(),
            .is_sign = (has_new_hash || misfits_its_namesake(pair.old_id, pairing_)) &&
                       have_same_body(pair)};
  }

  /// Two branches of one function can look alike, but the function has one end.
  static bool has_moved_to_its_end(const BodyComparison &comparison, const Placement &placement) {
    if (!have_ordered_lines(comparison))
      return false;
    Location old_end =
        before_wrapped(comparison.old_body.lines, comparison.probes()).back().location;
    Location new_end =
        before_wrapped(comparison.new_body.lines, comparison.probes()).back().location;
    Overlap moved = overlap_of(comparison, placement);
    Overlap unmoved = overlap_of(comparison, Placement());
    std::optional<Location> end = placement.place_of(old_end);
    if (old_end.line == new_end.line)
      return false;
    bool end_has_moved = end && end->line == new_end.line;
    if (moved.calls > unmoved.calls + 1 && moved.calls == moved.old_calls)
      return end_has_moved || moved.lines == moved.old_lines;
    if (!end_has_moved || !kMinSameBodyShare.is_reached(moved.lines, moved.old_lines))
      return false;
    return moved.calls > unmoved.calls ||
           (moved.lines > unmoved.lines + 1 && moved.lines == moved.new_lines &&
            moved.lines == moved.old_lines && moved.calls == moved.old_calls);
  }

  /// A call through a pointer can be made direct, and inlined, in each copy of an inlined caller.
  bool is_sign(const Pair &callee, const OldCall &call, OldId caller) const {
    const Evidence &evidence = callee.evidence;
    if (bool was_direct = call.was_inlined() && !is_inlined_[caller]; was_direct)
      return evidence.callees || shows_same_body(evidence) || evidence.name;
    return !may_be_siblings(callee) && have_same_body(callee);
  }

  /// Overrides and instances of a template are what one indirect call reaches. Overloads are not.
  bool may_be_siblings(const Pair &pair) const {
    NameLikeness::Level names = likeness_of(pair);
    bool may_be_rust_instances = state_.names.form(pair.old_id).mangling == Mangling::RustLegacy;
    return names != NameLikeness::Unrelated && names != NameLikeness::SameInstance &&
           (!is_redecorated(pair) || may_be_rust_instances);
  }

  Findings examine(const Pair &pair) const {
    BodyComparison comparison = state_.compare_bodies(pair);
    const OldBody &old_body = comparison.old_body;
    Placement placement = locate(comparison);
    Findings findings;
    if (std::optional<WrappedBody> wrapped = find_wrapped_body(comparison, placement)) {
      Pair inner{.old_id = pair.old_id, .new_id = wrapped->function};
      if (have_same_body(inner))
        return {.missing_samples = old_body.samples(), .is_sign = true};
    }
    findings.is_sign = !placement.unchanged && has_moved_to_its_end(comparison, placement);
    for (const Line &line : old_body.lines)
      if (!comparison.is_wrapped(line.location) &&
          (placement.place_of(line.location) != line.location ||
           !comparison.new_body.has(line.location)))
        add_to(findings.missing_samples, line.count);

    for_each_run(old_body.calls, &OldCall::location, [&](std::span<const OldCall> calls) {
      std::optional<Location> site = placement.place_of(calls[0].location);
      if (calls.size() != 1 || !site || !pairing_.is_paired(calls[0].callee))
        return;
      PairId id = pairing_.pairs_of(calls[0].callee).front();
      if (!pairing_[id].renamed)
        return;
      std::span<const NewCall> new_calls = comparison.new_body.calls_at(*site);
      if (new_calls.size() == 1 && new_calls[0].callee == pairing_[id].new_id &&
          is_sign(pairing_[id], calls[0], pair.old_id))
        findings.callees.push_back(id);
    });
    return findings;
  }

  uint64_t missing_samples() const {
    uint64_t samples = 0;
    for (OldId id : old_graph_.ids())
      add_to(samples, pairing_.is_paired(id)
                          ? findings_[pairing_.pairs_of(id).front()].missing_samples
                          : old_graph_.bodies[id].samples());
    return samples;
  }

  /// Those of the signs, and of the renames that they lead to through calls or through rules.
  uint64_t explained_samples(std::vector<PairId> to_visit) const {
    auto follows_rule = [&](PairId id) {
      return pairing_[id].renamed && likeness_of(pairing_[id]) == NameLikeness::Same;
    };
    if (std::ranges::any_of(to_visit, follows_rule))
      std::ranges::copy_if(findings_.ids(), std::back_inserter(to_visit), follows_rule);
    IdVector<OldId, bool> is_counted(old_graph_.size());
    uint64_t samples = 0;
    while (!to_visit.empty()) {
      OldId id = pairing_[to_visit.back()].old_id;
      to_visit.pop_back();
      if (is_counted[id])
        continue;
      is_counted[id] = true;
      add_to(samples, findings_[pairing_.pairs_of(id).front()].missing_samples);
      for (OldId callee : old_graph_.callees[id])
        for (PairId pair : pairing_.pairs_of(callee))
          if (pairing_[pair].renamed && pairing_[pair].evidence.position)
            to_visit.push_back(pair);
    }
    return samples;
  }

  const SearchState &state_;
  const Pairing &pairing_;
  const OldGraph &old_graph_;
  const NewGraph &new_graph_;
  /// Whether the old profile has an inlined copy of the function.
  IdVector<OldId, bool> is_inlined_;
  /// Of the pairs that have been examined so far.
  IdVector<PairId, Findings> findings_;
  std::vector<PairId> signs_;
};

} // namespace

bool shows_change(const SearchState &state) {
  const Graphs &graphs = state.graphs;
  return std::ranges::any_of(graphs.old_graph.ids(),
                             [&](OldId id) { return has_other_checksum(id, graphs); }) ||
         std::ranges::any_of(state.pairing.all(),
                             [&](const Pair &pair) { return is_known_rename(pair, graphs); }) ||
         SignFinder(state).run();
}

} // namespace sprof::matcher
