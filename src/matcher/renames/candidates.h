// Narrows the search to the few new functions that an old one is worth scoring against.
//
// Scoring all pairs of 10,000 renamed functions would take 100 million comparisons. So a candidate
// for `v1::bake` must have got a caller's vote, or share a part of its name or its body's outline
// or content with it, or be a neighbour of one of its neighbours.
#pragma once

#include "matcher/renames/neighbourhood.h"
#include "support/containers/id_table.h"

#include <span>
#include <vector>

namespace sprof::matcher {

class Candidates {
public:
  /// Indexes these new functions by their names, under the rules as they are now, and by their
  /// bodies. They include all that await a rename. Borrows `state`.
  Candidates(const SearchState &state, std::span<const NewId> ids);

  /// Sorted. Some may have been paired since the index was made.
  std::vector<NewId> of(const Neighbourhood &old_function) const;

private:
  void index_by_keys(std::span<const NewId> ids);
  uint32_t number_key(uint64_t key);
  void choose_hottest(std::span<const NewId> ids);
  std::span<const NewId> functions_with(uint64_t key) const;
  bool add_by_name(OldId id, std::vector<NewId> &found) const;
  void add_neighbours(std::span<const NewId> known, const Neighbours<NewId> &neighbours,
                      std::vector<NewId> &found) const;
  bool has_decisive_vote(const Neighbourhood &old_function) const;
  bool is_among_hottest(OldId id) const;

  const SearchState &state_;
  /// MatchLimits::max_candidates. A larger group is left out whole, so that the order of ids never
  /// chooses among its members.
  size_t limit_;
  /// The functions that have each key, by the number of that key.
  std::vector<uint64_t> keys_;
  IdTable key_numbers_;
  Groups<NewId> by_key_;
  /// Each function's callees and callers among the indexed ones, unless it has too many of any
  /// kind.
  Neighbours<NewId> indexed_callees_;
  Neighbours<NewId> indexed_callers_;
  /// Hottest first. Empty unless the policy compares heat.
  std::vector<NewId> hottest_;
};

} // namespace sprof::matcher
