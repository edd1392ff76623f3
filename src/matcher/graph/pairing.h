// Which old function is which new function, as far as is known.
//
// It starts with the reviewed pairs and the namesakes, and the search adds renames. An old function
// that was split is in several pairs, and so is a new function in which several were joined:
//
//     main - main,  work - left,  work - right      `left` and `right` are successors of `work`
#pragma once

#include "matcher/graph/graphs.h"

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace sprof::matcher {

/// Pairs are numbered in the order in which they were made.
enum class PairId : uint32_t {};

/// Whether the two bodies are alike in more than their callees.
inline bool shows_same_body(const Evidence &evidence) {
  return evidence.shape || evidence.checksum || evidence.content;
}

struct Pair {
  OldId old_id;
  NewId new_id;
  bool renamed = false;
  /// Of a rename.
  Evidence evidence = {};
  float score = 0;
  /// Of a rename: only the spelling differs, as DerivedNames has it, so nothing need be edited.
  bool respelt = false;
  /// Of namesakes: the old function is gone, and another has taken its name.
  bool displaced = false;

  bool suggests_edit() const { return renamed && !respelt; }
};

class Pairing {
public:
  /// Borrows `graphs`.
  explicit Pairing(const Graphs &graphs);

  const Graphs &graphs() const { return graphs_; }
  const IdVector<PairId, Pair> &all() const { return pairs_; }
  const Pair &operator[](PairId id) const { return pairs_[id]; }

  /// `pair` is of a main version. A pair for each other version and follower is added after it.
  void add(const Pair &pair);
  /// Pairs each old function that has no pair with its namesake, doubted or not.
  void add_remaining_namesakes();

  /// Takes the two sides to be recordings of one build, in which only namesakes are pairs and no
  /// function was edited. There must be no reviewed rename.
  void take_as_one_build();
  bool is_one_build() const { return is_one_build_; }

  /// The pair of a function and a candidate for it, which may be its namesake.
  Pair pair_of(OldId old_id, NewId new_id, Evidence evidence, float score) const;

  /// The first pair that was made comes first, and the others follow from the latest back.
  std::span<const PairId> pairs_of(OldId id) const {
    return is_split_[id] ? splits_.at(id).pairs : std::span(&first_pairs_[id], count_one(id));
  }
  /// The new functions of pairs_of(), in the same order.
  std::span<const NewId> successors_of(OldId id) const {
    return is_split_[id] ? splits_.at(id).successors
                         : std::span(&first_successors_[id], count_one(id));
  }
  /// The new function of the first pair, which calls go to unless they are redirected.
  std::optional<NewId> main_successor(OldId id) const {
    return is_paired(id) ? std::optional(first_successors_[id]) : std::nullopt;
  }
  /// The first successor of `callee` that is among `calls`, which are those of one location.
  std::optional<NewId> successor_among(OldId callee, std::span<const NewCall> calls) const;
  bool has(OldId old_id, NewId new_id) const;

  bool is_paired(OldId id) const { return old_is_paired_[id]; }
  /// The namesake of one that is NewGraph::also_recorded does not count.
  bool is_paired(NewId id) const { return new_is_paired_[id]; }
  /// Whether a function is renamable and not paired yet.
  template <class Id> bool awaits_rename(Id id) const {
    return graphs_.graph_of(id).renamable[id] && !is_paired(id);
  }

private:
  /// All the pairs of an old function that has several.
  struct Split {
    std::vector<PairId> pairs;
    std::vector<NewId> successors;
  };

  size_t count_one(OldId id) const { return is_paired(id) ? 1 : 0; }
  void clear();
  void add_namesake(OldId id);
  void add_with_versions(const Pair &pair);
  void add_one(const Pair &pair);

  const Graphs &graphs_;
  IdVector<PairId, Pair> pairs_;
  /// Every call is looked up in these, so they are kept small enough for the cache.
  IdVector<OldId, PairId> first_pairs_;
  IdVector<OldId, NewId> first_successors_;
  IdVector<OldId, bool> is_split_;
  std::unordered_map<OldId, Split> splits_;
  IdVector<OldId, bool> old_is_paired_;
  IdVector<NewId, bool> new_is_paired_;
  bool is_one_build_ = false;
};

} // namespace sprof::matcher
