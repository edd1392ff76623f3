#include "matcher/result/make_match.h"

#include "matcher/result/explain.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

class MatchWriter {
public:
  MatchWriter(const Decisions &decisions, const CountedBodies &counted)
      : decisions_(decisions), graphs_(decisions.graphs), counted_(counted) {}

  Match run() && {
    for (OldId id : graphs_.old_graph.ids())
      if (graphs_.old_graph.is_main_version(id))
        add_function(id);
    for (auto [id, shares] : decisions_.coolings)
      match_.coolings.push_back({old_name(id), shares.of_record, shares.of_outlined_copies});
    for (const EnteredFunction &function : decisions_.entered)
      match_.entry_counts.push_back({helper_name(function.id), checksum_of(function.id),
                                     function.count, function.locations,
                                     description_of(function.id)});
    // Helpers, new callees and the like have no pair.
    for (uint32_t id = 0; id < match_.names.size(); id++)
      add_gcov_symbol(match_.names[NameId{id}], match_.names[NameId{id}]);
    match_.is_other_program = decisions_.is_other_program;
    sort();
    match_.rules = decisions_.rules;
    for (const Query &query : decisions_.queries)
      match_.explanations.push_back(explain(query, decisions_));
    return std::move(match_);
  }

private:
  NameId old_name(OldId id) { return match_.names.intern(graphs_.old_graph.names[id]); }
  NameId new_name(OldId old_id, NewId id) {
    return match_.names.intern(graphs_.repaired_name(old_id, id));
  }

  void add_function(OldId main) {
    versions_.assign(1, main);
    std::ranges::copy(graphs_.old_graph.other_versions[main], std::back_inserter(versions_));
    for (size_t i = 0; i < decisions_.successors_of(main).size(); i++) {
      of_versions_.clear();
      for (OldId version : versions_)
        of_versions_.push_back(&decisions_.successors_of(version)[i]);
      add_rename();
      const Pair &pair = of_versions_.front()->pair;
      add_gcov_symbol(graphs_.repaired_name(pair.old_id, pair.new_id),
                      graphs_.new_graph.names[pair.new_id]);
      if (graphs_.describes_program)
        for (const SuccessorDecision *successor : of_versions_)
          add_descriptions(*successor);
      // If only some versions had a map, the others would be given that of the main one.
      if (std::ranges::any_of(of_versions_, needs_map))
        for (const SuccessorDecision *successor : of_versions_)
          add_map(*successor);
    }
    if (decisions_.fates[main] == Fate::FollowsParent)
      add_rename(main, decisions_.pieces.at(main));
    if (decisions_.fates[main] == Fate::JoinsCaller)
      add_map(main, decisions_.joined_helpers.at(main));
    add_account(main);
  }

  void add_gcov_symbol(Name repaired_name, Name name_in_program) {
    if (const GcovSymbol *symbol = graphs_.new_names.gcov_symbol_of(name_in_program))
      match_.gcov_symbols.emplace(repaired_name.text(), *symbol);
  }

  static bool needs_map(const SuccessorDecision *successor) {
    return !successor->placement.unchanged || !successor->redirects.empty() ||
           !successor->shares.empty();
  }

  void add_rename() {
    const SuccessorDecision &main = *of_versions_.front();
    const Pair &pair = main.pair;
    // Two static functions have one name in a profile without unique suffixes.
    if (!pair.renamed ||
        graphs_.repaired_name(pair.old_id, pair.new_id) == graphs_.old_graph.names[pair.old_id])
      return;
    uint64_t samples = 0;
    for (const SuccessorDecision *successor : of_versions_)
      add_to(samples, samples_of(*successor, counted_[successor->pair.old_id]));
    match_.renames.push_back({.old_name = old_name(pair.old_id),
                              .new_name = new_name(pair.old_id, pair.new_id),
                              .evidence = pair.evidence,
                              .confidence = confidence_of(pair),
                              .share = main.portion.size(),
                              .samples = samples});
  }

  void add_rename(OldId id, const RenamedPiece &piece) {
    uint64_t samples = 0;
    for (OldId version : versions_)
      add_to(samples, counted_[version].samples());
    match_.renames.push_back({.old_name = old_name(id),
                              .new_name = match_.names.intern(piece.new_name),
                              .evidence = {.name = true},
                              .confidence = piece.confidence,
                              .samples = samples});
  }

  /// 0 in a line profile that is not described. Locations move only into a body that has a single
  /// checksum.
  uint64_t checksum_of(NewId id) const {
    bool has_checksums = graphs_.probes || graphs_.describes_program;
    return has_checksums ? graphs_.new_graph.bodies[id].checksums.only().value_or(0) : 0;
  }

  uint64_t checksum_of(OldId id) const {
    return graphs_.old_graph.bodies[id].checksums.only().value_or(0);
  }

  std::string description_of(NewId id) const {
    const Description *description = graphs_.new_graph.descriptions[id].get();
    return description ? encode_description(*description) : std::string();
  }

  void add_description(OldId old_id, NewId id, NameId name) {
    if (graphs_.new_graph.descriptions[id])
      match_.descriptions.push_back(
          {old_name(old_id), checksum_of(old_id), name, checksum_of(id), description_of(id)});
  }

  /// Whether the old description has blocks, and one of optimised code would replace it.
  bool has_fuller_description(const Pair &pair) const {
    const Description *description = graphs_.old_graph.descriptions[pair.old_id].get();
    return description && !description->optimised && graphs_.new_graph.incomplete[pair.new_id];
  }

  /// Whether a merge with the newer line profile would keep the two apart as versions.
  bool is_rival_of_newer_profile(const Pair &pair) const {
    uint64_t newer = checksum_of(pair.new_id);
    return !graphs_.probes && !graphs_.new_graph.descriptions[pair.new_id] && newer != 0 &&
           checksum_of(pair.old_id) != 0 && checksum_of(pair.old_id) != newer;
  }

  void add_descriptions(const SuccessorDecision &successor) {
    const Pair &pair = successor.pair;
    if (is_rival_of_newer_profile(pair))
      match_.descriptions.push_back(
          {old_name(pair.old_id), checksum_of(pair.old_id), new_name(pair.old_id, pair.new_id)});
    if (successor.freshness == Freshness::Repaired ||
        (successor.freshness == Freshness::Fresh && !has_fuller_description(pair)))
      add_description(pair.old_id, pair.new_id, new_name(pair.old_id, pair.new_id));
    for (const Extraction &extraction : successor.extractions)
      add_description(pair.old_id, extraction.helper, helper_name(extraction.helper));
  }

  NameId helper_name(NewId id) { return match_.names.intern(graphs_.repaired_name(id)); }

  /// The map without an old checksum is the main version's, unless another version has none.
  bool is_default_version(OldId id) const {
    auto has_checksum = [&](OldId version) { return checksum_of(version) != 0; };
    return !has_checksum(id) ||
           (id == versions_.front() && std::ranges::all_of(versions_, has_checksum));
  }

  void add_map(const SuccessorDecision &successor) {
    const Pair &pair = successor.pair;
    LocationMap map{old_name(pair.old_id), new_name(pair.old_id, pair.new_id)};
    if (!is_default_version(pair.old_id))
      map.old_checksum = checksum_of(pair.old_id);
    if (successor.placement.unchanged) {
      map.moves = moves_in_place(graphs_.old_graph.bodies[pair.old_id], graphs_.probes);
    } else {
      // A description can show an edit that left the probes' checksum as it was.
      if (checksum_of(pair.new_id) != checksum_of(pair.old_id))
        map.checksum = checksum_of(pair.new_id);
      map.moves = successor.placement.moves;
    }
    map.shares = successor.shares;
    for (auto [call, new_callee] : successor.redirects) {
      map.redirects.push_back({call->location, old_name(call->callee), std::nullopt});
      if (new_callee)
        map.redirects.back().new_callee = new_name(call->callee, *new_callee);
    }
    for (const Extraction &extraction : successor.extractions)
      map.extracted.push_back({extraction.site, helper_name(extraction.helper),
                               checksum_of(extraction.helper), extraction.moves});
    match_.maps.push_back(std::move(map));
  }

  void add_map(OldId id, const JoinedHelper &helper) {
    match_.maps.push_back({.old_name = old_name(id),
                           .new_name = new_name(helper.caller.old_id, helper.caller.new_id),
                           .checksum = checksum_of(helper.caller.new_id),
                           .moves = helper.moves,
                           .joins_caller = true});
  }

  static Loss::Cause cause_of(Freshness freshness) {
    if (freshness == Freshness::FitsNoBody)
      return Loss::Cause::FitsNoBody;
    return freshness == Freshness::Unaligned ? Loss::Cause::Unaligned : Loss::Cause::MisplacedCalls;
  }

  void add_account(OldId main) {
    SampleAccount account;
    Loss::Cause cause =
        decisions_.coolings.contains(main) ? Loss::Cause::CallsGone : Loss::Cause::Gone;
    for (OldId version : versions_) {
      account += account_of(version, counted_[version], decisions_);
      for (const SuccessorDecision &successor : decisions_.successors_of(version))
        if (successor.is_beyond_repair())
          cause = cause_of(successor.freshness);
    }
    match_.account += account;
    if (account.unplaced != 0)
      match_.losses.push_back({.old_name = old_name(main),
                               .samples = account.unplaced,
                               .whole_function = decisions_.fates[main] == Fate::Gone,
                               .cause = cause});
  }

  /// Ties are broken by name, so that the order of the functions does not matter.
  void sort() {
    auto by_name = [&](const auto &a, const auto &b) {
      auto order = compare_names(match_.names[a.old_name], match_.names[b.old_name]);
      if constexpr (requires { a.new_name; })
        if (order == 0)
          order = compare_names(match_.names[a.new_name], match_.names[b.new_name]);
      return order < 0;
    };
    auto hottest_first = [&](const auto &a, const auto &b) {
      return a.samples != b.samples ? a.samples > b.samples : by_name(a, b);
    };
    std::ranges::sort(match_.renames, hottest_first);
    std::ranges::sort(match_.losses, hottest_first);
    std::ranges::sort(match_.coolings, by_name);
    std::ranges::sort(match_.entry_counts, [&](const EntryCount &a, const EntryCount &b) {
      return compare_names(match_.names[a.new_name], match_.names[b.new_name]) < 0;
    });
    std::ranges::sort(match_.maps, [&](const LocationMap &a, const LocationMap &b) {
      return by_name(a, b) || (!by_name(b, a) && a.old_checksum < b.old_checksum);
    });
  }

  const Decisions &decisions_;
  const Graphs &graphs_;
  const CountedBodies &counted_;
  Match match_;
  /// Of the function at hand: its versions, the main one first, and their decisions for one of its
  /// successors.
  std::vector<OldId> versions_;
  std::vector<const SuccessorDecision *> of_versions_;
};

} // namespace

Match make_match(const Decisions &decisions, const CountedBodies &counted) {
  return MatchWriter(decisions, counted).run();
}

} // namespace sprof::matcher
