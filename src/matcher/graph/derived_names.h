// Finds the old names that stand for a function which the compiler looks up under another name.
//
//     old:  scan.constprop.0   scan.part.0   old_api        The first two are `scan`, cloned and
//     new:  scan               impl, alias old_api          cut up, and the third is `impl`.
//
// Of the names that come from one function, one leads: the plain name, or else the hottest clone.
// The others get whatever pairs it gets. Their lines count from the same first line, so they are
// aligned as one body.
#pragma once

#include "matcher/graph/call_graph.h"

#include <map>
#include <set>
#include <vector>

namespace sprof::matcher {

struct Graphs;

struct DerivedNames {
  struct Group {
    std::vector<OldId> followers;
    /// The sum of the leader's body and theirs. Empty in a probe-based profile, where bodies with
    /// different checksums do not add up.
    OldBody united;
    /// What that is a view of.
    BodyDraft<OldCall> sum;
  };

  /// By leader.
  std::map<OldId, Group> groups;
  /// By follower.
  std::map<OldId, OldId> leaders;
  /// The functions whose namesake is looked up under another name than theirs.
  std::set<OldId> respelt;
  /// The followers that are only a part of their function, such as `scan.part.0`.
  std::set<OldId> pieces;

  std::span<const OldId> followers_of(OldId id) const;
  /// If so, a call of `id` in `body` is a jump within one function.
  bool is_piece_of(OldId id, const OldBody &body) const {
    return pieces.contains(id) && &groups.at(leaders.at(id)).united == &body;
  }
  const OldBody &body_to_align(OldId id, const OldGraph &graph) const;
};

/// Fills `graphs.derived`. Needs the namesakes, and corrects them.
void find_derived_names(unsigned threads, Graphs &graphs);

} // namespace sprof::matcher
