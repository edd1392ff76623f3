// Weighs the evidence that an old function and a new one are the same.
//
//     bake -> roast    main calls it in the same place   +2.2   position
//                      main is their only caller         +1.0
//                      both call mix and heat            +3.2   callees
//                      three lines at the same offsets   +2.0   shape
//
// Position, callees and body can each carry a pair most of the way to weights::kMinScore. So can a
// name that differs only in parameters or template arguments, and one that the rules explain is
// enough on its own. docs/matcher.md shows how to add a kind of
// evidence.
#pragma once

#include "matcher/renames/neighbourhood.h"

namespace sprof::matcher {

struct ScoredPair {
  OldId old_id;
  NewId new_id;
  /// The sum of the evidence for and against, in points.
  float score = 0;
  /// How often the calls that voted for the pair ran. It breaks ties.
  uint64_t voting_calls = 0;
  Evidence evidence = {};
  NameLikeness names = {};
  /// The surest of the calls that voted for the pair.
  std::optional<CallKind> call_kind = std::nullopt;
  /// The part of `score` that comes from callees, checksums, shape and content.
  float body_score = 0;
};

ScoredPair score_pair(const Neighbourhood &old_function, NewId candidate, const SearchState &state);

/// Starts fetching what score_pair() reads of the candidates. That lies scattered, and waiting for
/// it piece by piece would take longer than the scoring.
void prefetch_for_scoring(std::span<const NewId> candidates, const SearchState &state);

/// A total order, which does not depend on how the functions are numbered.
bool ranks_higher(const ScoredPair &a, const ScoredPair &b, const Graphs &graphs);

/// The part of a score that comes from the names.
float weigh_names(const NameLikeness &names);

} // namespace sprof::matcher
