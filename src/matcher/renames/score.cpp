#include "matcher/renames/score.h"

#include "matcher/graph/body_fit.h"
#include "matcher/locations/blocks.h"
#include "matcher/weights.h"
#include "support/containers/runs.h"

#include <algorithm>
#include <cmath>

namespace sprof::matcher {
namespace {

using namespace weights;

bool contains(std::span<const NewId> sorted, NewId id) {
  return std::ranges::binary_search(sorted, id);
}

/// Callees are counted in whole sixtieths, so that the order of a sum's terms cannot matter.
constexpr int kWholeCallee = 60;

/// How the callees of two functions overlap, in those units.
struct CalleeOverlap {
  int common = 0;
  /// Unpaired on the old side, with a namesake by base name on the new.
  int same_base_name = 0;
  int old_only = 0;
  int new_only = 0;
};

/// Each weigh_*() is one kind of evidence. It returns points, and if it has a flag in
/// `pair_.evidence`, sets that when it speaks clearly for the pair.
class Scorer {
public:
  Scorer(const Neighbourhood &old_function, NewId candidate, const SearchState &state)
      : state_(state), old_graph_(state.graphs.old_graph), new_graph_(state.graphs.new_graph),
        neighbours_(old_function), old_body_(old_graph_.bodies[old_function.old_id]),
        new_body_(new_graph_.bodies[candidate]), incomplete_(new_graph_.incomplete[candidate]),
        pair_{old_function.old_id, candidate} {}

  ScoredPair run() && {
    NameLikeness &names = pair_.names;
    names = compare(state_.names.form(pair_.old_id), state_.names.form(pair_.new_id));
    pair_.evidence.name =
        names.level != NameLikeness::Unrelated || names.base_letters > kReportedLetterShare;
    pair_.evidence.rule = names.level == NameLikeness::Same;

    bool is_doubted = is_doubted_name();
    pair_.score = (is_doubted ? weigh_doubted_name() : weigh_names(names)) + sum_caller_evidence();
    if (!old_body_.empty() && !new_body_.empty())
      pair_.score += sum_body_evidence();
    else if (old_body_.empty() && pair_.evidence.position)
      pair_.score += kOnlyCallTarget;
    if (names.level == NameLikeness::Same)
      pair_.score =
          std::max(pair_.score, is_doubted ? kMinScore : kSameNameFloor + names.decorations);
    return pair_;
  }

private:
  float sum_caller_evidence() { return weigh_votes() + weigh_common_callers(); }
  /// The evidence that needs both functions to have a body.
  float sum_body_evidence() {
    float shape = weigh_shape();
    shape = std::max(shape, weigh_content().value_or(shape));
    pair_.body_score = weigh_callees() + (is_doubted_and_fits() ? kExactFit : shape);
    return pair_.body_score + weigh_heat();
  }

  /// Whether the new name is the old one, or is but for its numbers, and that proves little.
  bool is_doubted_name() const {
    const DoubtedNames &doubted = state_.graphs.doubted;
    return doubted.has(pair_.old_id) && (old_graph_.namesakes[pair_.old_id] == pair_.new_id ||
                                         contains(doubted.family_of(pair_.old_id), pair_.new_id));
  }

  float weigh_doubted_name() {
    pair_.evidence.name = true;
    bool is_namesake = old_graph_.namesakes[pair_.old_id] == pair_.new_id;
    bool is_same = is_namesake || pair_.names.level == NameLikeness::Same;
    float decorations = is_namesake ? 1 : pair_.names.decorations;
    return kDoubtedName + kKeptName * (float(is_same) + decorations);
  }

  bool is_doubted_and_fits() const {
    return state_.graphs.doubted.has(pair_.old_id) &&
           (is_doubted_name() || state_.graphs.doubted.family_of(pair_.old_id).empty()) &&
           fit_in_place(pair_.old_id, pair_.new_id, state_.pairing) == BodyFit::Exact;
  }

  float weigh_votes() {
    std::span<const SummedVote> votes = neighbours_.votes;
    auto vote = std::ranges::lower_bound(votes, pair_.new_id, {}, &SummedVote::new_id);
    if (vote == votes.end() || vote->new_id != pair_.new_id)
      return 0;
    pair_.voting_calls = vote->count;
    pair_.call_kind = vote->kind;
    pair_.evidence.position = true;
    return kPosition * vote->strength;
  }

  float weigh_common_callers() {
    std::span<const NewId> fewer = new_graph_.callers[pair_.new_id];
    std::span<const NewId> more = neighbours_.callers;
    if (fewer.size() > more.size())
      std::swap(fewer, more);
    size_t common = 0;
    for (NewId caller : fewer) {
      if (contains(more, caller)) {
        common++;
        pair_.evidence.position |= contains(neighbours_.callers_with_lost_call, caller);
      }
    }
    if (common == 0)
      return neighbours_.callers_with_lost_call.empty() || incomplete_ ? 0 : -kCallers;
    float share = float(common) / float(neighbours_.callers.size());
    return kCallers * std::sqrt(share) * (common > 1 ? kSeveralCallers : 1);
  }

  /// A callee that many functions call says less about each.
  int worth_of(NewId callee) const {
    int doublings = new_graph_.caller_doublings[callee];
    return kWholeCallee * kCalleeRarityDoublings / (kCalleeRarityDoublings + doublings);
  }

  bool has_base_name_of_unpaired(NewId callee) const {
    if (neighbours_.unpaired_callees.empty())
      return false;
    Word base = state_.names.base_names().of_new[callee];
    return base != kNoWord && std::ranges::binary_search(neighbours_.unpaired_callees, base);
  }

  CalleeOverlap overlap_callees() const {
    std::span<const NewId> new_callees = new_graph_.callees[pair_.new_id];
    CalleeOverlap overlap;
    for (NewId callee : neighbours_.callees)
      (contains(new_callees, callee) ? overlap.common : overlap.old_only) += worth_of(callee);
    int new_unpaired = 0;
    for (NewId callee : new_callees) {
      if (callee == pair_.new_id || contains(neighbours_.callees, callee))
        continue;
      if (has_base_name_of_unpaired(callee))
        overlap.same_base_name += kWholeCallee;
      else if (state_.pairing.awaits_rename(callee))
        new_unpaired += kWholeCallee;
      else
        overlap.new_only += worth_of(callee);
    }
    int old_unpaired = int(neighbours_.unpaired_callees.size()) * kWholeCallee;
    overlap.same_base_name = std::min(overlap.same_base_name, old_unpaired);
    // Unpaired callees may yet pair up with each other, so only a surplus of them counts against.
    int old_surplus = old_unpaired - overlap.same_base_name - new_unpaired;
    overlap.old_only += std::max(0, old_surplus) / kUnpairedCalleeDivisor;
    overlap.new_only += std::max(0, -old_surplus) / kUnpairedCalleeDivisor;
    return overlap;
  }

  float weigh_callees() {
    CalleeOverlap overlap = overlap_callees();
    float shared =
        (float(overlap.common) + kCalleeByBaseName * float(overlap.same_base_name)) / kWholeCallee;
    float apart = (float(overlap.old_only) * (incomplete_ ? kOldOnlyCalleeOfIncomplete : 1) +
                   float(overlap.new_only) * kNewOnlyCallee) /
                  kWholeCallee;
    if (shared + apart == 0)
      return 0;
    float agreement = shared / (shared + apart);
    pair_.evidence.callees = agreement >= kReportedCalleeShare;
    float gain = kCallees * std::log2(1 + shared) * agreement;
    // Squared, so that a few differences among many common callees cost next to nothing.
    float loss = kMissingCallees * std::min(kMaxMissingCalleeDoublings, std::log2(1 + apart)) *
                 (1 - agreement) * (1 - agreement);
    return gain - loss;
  }

  /// Leaves out wrapped offsets, and the prologue unless a function has nothing else.
  std::span<const Line> comparable(std::span<const Line> lines) const {
    bool skips_prologue = state_.graphs.policy.lacks_prologues && old_body_.lines.size() > 1 &&
                          new_body_.lines.size() > 1;
    auto first = std::ranges::partition_point(
        lines, [&](const Line &line) { return skips_prologue && line.location.line == 0; });
    return before_wrapped({first, lines.end()}, state_.graphs.probes);
  }

  /// Points to take off if one body is much larger than the other.
  float size_misfit(size_t old_lines, size_t new_lines) const {
    float shrinking =
        std::log2((float(old_lines) + kSizeSmoothing) / (float(new_lines) + kSizeSmoothing));
    float free_shrinking = incomplete_ ? kFreeShrinkingOfIncomplete : kFreeShrinking;
    return kSizeMisfit * std::max({0.0F, shrinking - free_shrinking, -shrinking - kFreeGrowth});
  }

  bool have_common_checksum() const {
    return std::ranges::any_of(new_body_.checksums.all(), [&](uint64_t checksum) {
      return old_graph_.bodies[old_graph_.version_of(pair_.old_id, checksum)].checksums.contains(
          checksum);
    });
  }

  float weigh_shape() {
    std::span<const Line> old_lines = comparable(old_body_.lines);
    std::span<const Line> new_lines = comparable(new_body_.lines);
    bool probes = state_.graphs.probes;
    if (probes && have_common_checksum()) {
      pair_.evidence.checksum = true;
      auto size = float(std::max(old_lines.size(), new_lines.size()));
      return std::min(kMaxChecksum, std::log2(1 + size));
    }
    if (old_lines.empty() || new_lines.empty())
      return 0;
    float misfit = size_misfit(old_lines.size(), new_lines.size());
    // All functions number their probes from 1, so equal numbers mean nothing.
    if (probes)
      return -misfit;

    auto common = float(count_common(old_lines, new_lines, &Line::location));
    float of_old = common / float(old_lines.size());
    float of_new = common / float(new_lines.size());
    // A profile lacks lines that never ran, so the share of the fuller body counts for less.
    float likeness = incomplete_ ? std::max(of_old, of_new) * std::sqrt(std::min(of_old, of_new))
                                 : of_old * std::sqrt(of_new);
    pair_.evidence.shape = likeness >= kReportedShapeShare;
    // Cubed, because any two functions have many small offsets in common.
    return std::min(kMaxShape, std::log2(1 + common)) * likeness * likeness * likeness - misfit;
  }

  /// Empty unless the descriptions show mostly the same code.
  std::optional<float> weigh_content() {
    const Description *old_code = old_graph_.descriptions[pair_.old_id].get();
    if (!old_code)
      return std::nullopt;
    const Description *new_code = new_graph_.descriptions[pair_.new_id].get();
    // All instances of a template do much the same.
    if (pair_.names.level == NameLikeness::SamePath && state_.names.form(pair_.old_id).is_instance)
      return std::nullopt;
    float share = 0;
    if (have_comparable_blocks(old_code, new_code))
      share = state_.block_pairs.unedited_share(*old_code, *new_code);
    else if (are_same_code(old_code, new_code) && has_operations(*old_code))
      share = 1;
    if (share < kMinContentShare)
      return std::nullopt;
    pair_.evidence.content = true;
    float doublings = std::log2(1 + float(old_code->sites.size()));
    // Cubed, so that a function's unedited twin leads a sibling that differs in one block.
    return std::min(kMaxContent, kContent * doublings - kChanceContent) * share * share * share;
  }

  float weigh_heat() const {
    if (!state_.graphs.policy.compares_heat)
      return 0;
    float old_heat = old_graph_.heat[pair_.old_id];
    float new_heat = new_graph_.heat[pair_.new_id];
    float bonus = std::clamp((std::min(old_heat, new_heat) - kNotableHeat) / kHeatDoublingsPerPoint,
                             0.0F, kMaxHeatBonus);
    return (kHeat + bonus) * std::max(0.0F, 1 - std::abs(old_heat - new_heat) / kHeatTolerance);
  }

  const SearchState &state_;
  const OldGraph &old_graph_;
  const NewGraph &new_graph_;
  const Neighbourhood &neighbours_;
  const OldBody &old_body_;
  const NewBody &new_body_;
  bool incomplete_;
  ScoredPair pair_;
};

} // namespace

// The share of words is squared where it must tell near instances of a template from far ones.
float weigh_names(const NameLikeness &names) {
  switch (names.level) {
  case NameLikeness::Same:
    return kSameName + kSameNameDecorations * names.decorations;
  case NameLikeness::SameInstance:
    return kSameInstance + kSameInstanceWords * names.words;
  case NameLikeness::SamePath:
    return kSamePath + kSamePathWords * names.words * names.words;
  case NameLikeness::SameBase:
    return kSameBase + kSameBaseScopes * names.scopes + kSameBaseWords * names.words * names.words;
  case NameLikeness::Unrelated:
    break;
  }
  float above_chance = std::max(0.0F, names.base_letters - kChanceLetterShare);
  return kSimilarBase * above_chance / (1 - kChanceLetterShare) +
         kSimilarBaseContext * names.scopes * names.words;
}

bool ranks_higher(const ScoredPair &a, const ScoredPair &b, const Graphs &graphs) {
  if (a.score != b.score)
    return a.score > b.score;
  if (a.voting_calls != b.voting_calls)
    return a.voting_calls > b.voting_calls;
  // GUIDs, because an MD5 profile must give the answer that its named form gives.
  auto guids = [&](const ScoredPair &pair) {
    return std::pair(graphs.old_graph.names[pair.old_id].guid(),
                     graphs.new_graph.names[pair.new_id].guid());
  };
  return guids(a) < guids(b);
}

void prefetch_for_scoring(std::span<const NewId> candidates, const SearchState &state) {
  const NewGraph &graph = state.graphs.new_graph;
  for (NewId id : candidates) {
    prefetch_bytes(&state.names.form(id), sizeof(NameForm));
    __builtin_prefetch(graph.bodies[id].lines.data());
    __builtin_prefetch(&graph.bodies[id].checksums);
    __builtin_prefetch(graph.callers[id].data());
    __builtin_prefetch(graph.callees[id].data());
    if (state.graphs.policy.compares_heat)
      __builtin_prefetch(&graph.heat[id]);
  }
}

ScoredPair score_pair(const Neighbourhood &old_function, NewId candidate,
                      const SearchState &state) {
  return Scorer(old_function, candidate, state).run();
}

} // namespace sprof::matcher
