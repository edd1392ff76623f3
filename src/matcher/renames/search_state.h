// All that the search for renames knows at one moment. It grows as the search goes on, and the
// final state is what the decisions are made from.
#pragma once

#include "matcher/renames/parsed_names.h"
#include "matcher/renames/votes.h"

namespace sprof::matcher {

struct SearchState {
  /// Borrows both.
  SearchState(const Graphs &input, const MatchOptions &match_options)
      : graphs(input), options(match_options), pairing(input), names(input, match_options) {
    votes.reserve(graphs.old_graph.size());
    votes.resize(pairing.all().size());
  }

  void add(const Pair &pair) {
    pairing.add(pair);
    votes.resize(pairing.all().size());
  }

  /// Takes back all that the search has found.
  void take_as_one_build() {
    pairing.take_as_one_build();
    names.forget_rules();
    votes = decltype(votes)(pairing.all().size());
  }

  BodyComparison compare_bodies(const Pair &pair) const {
    return BodyComparison::of(pair, pairing, names.base_names(), block_pairs, options.limits);
  }
  /// Whether the pair's function was renamed, or edited when it was last aligned.
  bool has_changed(PairId id) const { return pairing[id].suggests_edit() || votes[id].edited; }

  const Graphs &graphs;
  const MatchOptions &options;
  Pairing pairing;
  ParsedNames names;
  BlockPairCache block_pairs;
  IdVector<PairId, CallerVotes> votes;
};

} // namespace sprof::matcher
