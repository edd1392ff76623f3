// Narrows the search to the few new functions that an old one is worth scoring against.
//
// Scoring all pairs of 10,000 renamed functions would take 100 million comparisons. So a candidate
// for `v1::bake` must have got a caller's vote, or share a part of its name or its body's outline
// or content with it, or be a neighbour of one of its neighbours.
#pragma once

#include "matcher/renames/neighbourhood.h"

#include <span>
#include <vector>

namespace sprof::matcher {

class Candidates {
public:
  /// Indexes these new functions by their names, under the rules as they are now, and by their
  /// bodies. Borrows `state`.
  Candidates(const SearchState &state, std::span<const NewId> ids);

  /// Sorted. Some may have been paired since the index was made.
  std::vector<NewId> of(const Neighbourhood &old_function) const;

private:
  struct Entry {
    uint64_t key;
    NewId id;

    friend auto operator<=>(const Entry &, const Entry &) = default;
  };

  void choose_hottest(std::span<const NewId> ids);
  std::span<const Entry> entries_with(uint64_t key) const;
  bool add_by_name(OldId id, std::vector<NewId> &found) const;
  void add_neighbours(std::span<const NewId> known, const Neighbours<NewId> &neighbours,
                      std::vector<NewId> &found) const;
  bool has_decisive_vote(const Neighbourhood &old_function) const;
  bool is_among_hottest(OldId id) const;

  const SearchState &state_;
  /// MatchLimits::max_candidates. A larger group is left out whole, so that the order of ids never
  /// chooses among its members.
  size_t limit_;
  /// Sorted.
  std::vector<Entry> index_;
  /// Hottest first. Empty unless the policy compares heat.
  std::vector<NewId> hottest_;
};

} // namespace sprof::matcher
