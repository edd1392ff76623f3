// The matcher's input: the old profile and the new program as two call graphs, with the functions
// that have the same name linked.
//
//     old:  main -> bake -> mix        `main` and `mix` have namesakes. `bake` and `roast` do not,
//     new:  main -> roast -> mix       so they are renamable, and the search will consider them.
#pragma once

#include "matcher/graph/call_graph.h"
#include "matcher/graph/derived_names.h"
#include "matcher/graph/doubted_names.h"
#include "matcher/graph/new_names.h"
#include "matcher/graph/policy.h"
#include "sprof/matcher.h"

#include <vector>

namespace sprof::matcher {

/// A line of the renames file that the user reviewed.
struct ReviewedPair {
  OldId old_id;
  NewId new_id;

  friend auto operator<=>(const ReviewedPair &, const ReviewedPair &) = default;
};

struct Graphs {
  Policy policy;
  /// Locations are probes, not line offsets.
  bool probes = false;
  bool has_contexts = false;
  /// GraphOptions::describes_program.
  bool describes_program = false;
  /// Owns those of the new graph's names that the program does not.
  NewNames new_names;
  OldGraph old_graph = {};
  NewGraph new_graph = {};
  DerivedNames derived = {};
  DoubtedNames doubted = {};
  /// Both sorted.
  std::vector<ReviewedPair> settled = {};
  std::vector<ReviewedPair> forbidden = {};
  /// The profile knows functions without their `.__uniq.` suffix.
  bool cuts_unique_suffixes = false;
  /// The new side is all of the profiled program, so a call that it lacks is gone.
  bool is_whole = false;

  const OldGraph &graph_of(OldId) const { return old_graph; }
  const NewGraph &graph_of(NewId) const { return new_graph; }

  /// The new function that a name in the profile stands for.
  std::optional<NewId> find_namesake(Name name) const;
  /// Learns from a name of the profile, and its namesake, how the profile spells names.
  void note_spelling(Name name, NewId namesake);

  /// The name that the repaired profile gives a new function.
  Name repaired_name(NewId id) const;
  /// The same for a successor of `old_id`. A namesake keeps the profile's spelling, if a compiler
  /// looks that up.
  Name repaired_name(OldId old_id, NewId id) const;
};

struct GraphOptions {
  /// Stands for the program's own.
  Coverage coverage = Coverage::Part;
  /// The new functions get descriptions even if the profile has none to compare them with.
  bool describes_program = false;
};

/// Borrows from `profile` and from `program`, which must be valid.
Result<Graphs> make_graphs(const Source &profile, const Program &program, GraphOptions wanted,
                           const MatchOptions &options);

} // namespace sprof::matcher
