// Narrows the search: the few new functions that an old one is worth comparing with.
#pragma once

#include "matcher/judge.h"

#include <utility>
#include <vector>

namespace sprof::matcher {

class Candidates {
public:
  /// Indexes these new symbols by their names, under the rules as they are now, and by their
  /// bodies.
  Candidates(const Pairs &pairs, std::span<const Symbol> symbols);

  /// Sorted. Some may have been claimed since the index was made.
  std::vector<Symbol> of(Symbol before, const Testimony &testimony) const;

private:
  template <class Use> void for_each_key(Age age, Symbol symbol, Use &&use) const;

  const Pairs &pairs_;
  std::vector<std::pair<uint64_t, Symbol>> index_;
  /// The hottest, if the program is a profile.
  std::vector<Symbol> hot_;
};

} // namespace sprof::matcher
