// Everything that the matcher has decided, as one value.
//
// The public Match, the account of the samples and the explanations are all read from this and
// work nothing out for themselves, so they cannot disagree. For the profile
//
//     main   bake   bake.cold   fry          Matched   Matched   FollowsParent   Gone
//
// it holds the four fates on the right, the successors `main` and `roast` with the place of each of
// their locations, and the name `roast.cold`.
#pragma once

#include "matcher/locations/freshness.h"
#include "matcher/locations/moved_code.h"
#include "matcher/locations/redirects.h"
#include "matcher/renames/rejections.h"
#include "profile/node_portion.h"

#include <map>
#include <span>
#include <string>
#include <vector>

namespace sprof::matcher {

/// What becomes of an old function.
enum class Fate : uint8_t {
  /// Only looked at. The module that is being matched has no use for it.
  Unused,
  /// It has one successor or more.
  Matched,
  /// It is a piece or a clone, such as `f.cold`, and is renamed along with `f`.
  FollowsParent,
  /// It is such a piece, and stays because the program defines `f`.
  ParentIsDescribed,
  /// It stays, because it or its parent may live in code that is not described.
  LivesElsewhere,
  /// It was a helper, and its code is now part of its only caller.
  JoinsCaller,
  /// Its samples stay under a name that the program does not have.
  Gone,
};

/// What becomes of one location of a matched function.
enum class LocationFate : uint8_t { Stays, Moves, Extracted, Dropped };

/// A new function that gets an old function's samples, and where in it they go.
struct SuccessorDecision {
  Pair pair;
  /// Of the old function's own record. Less than all only in a split.
  Portion portion = {};
  /// As LocationMap::shares.
  std::vector<LocationShare> shares = {};
  Placement placement = {};
  Freshness freshness = Freshness::Fresh;
  std::vector<Extraction> extractions = {};
  std::vector<Redirect> redirects = {};

  /// It is known to be stale, and is left as it is.
  bool is_beyond_repair() const {
    return freshness == Freshness::FitsNoBody || freshness == Freshness::MisplacedCalls ||
           freshness == Freshness::Unaligned;
  }
  bool gets_all() const { return portion.from <= 0 && portion.to >= 1 && shares.empty(); }
  uint64_t part_of(const Line &line) const {
    return NodePortion{portion, shares}.of_count_at(line.location).of(line.count);
  }
};

/// The shares of its counts that a function keeps when some of its calls are gone.
struct CooledShares {
  double of_record = 1;
  double of_outlined_copies = 1;
  double of_all = 1;
};

/// A new function with a known entry count, and the locations that run once for each entry.
struct EnteredFunction {
  NewId id;
  uint64_t count = 0;
  std::vector<Location> locations = {};
};

struct JoinedHelper {
  Pair caller;
  /// Sorted. They lead to locations of the caller's successor.
  std::vector<Move> moves;
};

struct RenamedPiece {
  OldId parent;
  std::string new_name;
  /// That of the parent's surest rename.
  double confidence = 0;
};

/// Rename::confidence: a half at the least score that is accepted, and towards 1 above it.
double confidence_of(const Pair &pair);

/// The functions that one entry of MatchOptions::explain names.
struct Query {
  std::string text;
  std::vector<OldId> old_ids = {};
  std::vector<NewId> new_ids = {};
};

struct Decisions {
  /// What all the ids refer to.
  const Graphs &graphs;
  IdVector<OldId, Fate> fates = {};
  /// Of the Matched functions, sorted by old function. Each one's main successor comes first.
  LargeVector<SuccessorDecision> successors = {};
  /// Where those of each old function start.
  IdVector<OldId, uint32_t> first_successors = {};
  /// The main versions whose fate is FollowsParent.
  std::map<OldId, RenamedPiece> pieces = {};
  /// The functions whose fate is JoinsCaller.
  std::map<OldId, JoinedHelper> joined_helpers = {};
  /// By main version.
  std::map<OldId, CooledShares> coolings = {};
  std::vector<EnteredFunction> entered = {};
  std::vector<Rule> rules = {};
  /// Next to nothing of the profile belongs to the program.
  bool is_other_program = false;

  std::vector<Query> queries = {};
  /// Only for the renamable functions without a pair that a query names.
  std::map<OldId, std::vector<Rejection>> rejections_of_old = {};
  std::map<NewId, std::vector<Rejection>> rejections_of_new = {};

  std::span<const SuccessorDecision> successors_of(OldId id) const;
  /// `location` is one of the old body's.
  LocationFate fate_of(Location location, const SuccessorDecision &successor) const;
  /// Whether `successor` no longer makes one of the old body's calls.
  bool is_gone(const OldCall &call, const SuccessorDecision &successor) const;
};

} // namespace sprof::matcher
