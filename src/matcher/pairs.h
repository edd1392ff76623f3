// The matches made so far, and what follows from them for the functions not yet matched.
#pragma once

#include "matcher/locate.h"
#include "matcher/name_rules.h"
#include "matcher/sides.h"

#include <memory>
#include <unordered_set>
#include <vector>

namespace sprof::matcher {

/// Where a caller called `before`, it now calls `after`; or, if that is kNoSymbol, it no longer
/// makes the call anywhere that the alignment found.
struct Vote {
  Symbol before = kNoSymbol;
  Symbol after = kNoSymbol;
  /// From 0 to 1.
  float strength = 0;
  uint64_t count = 0;

  friend auto operator<=>(const Vote &, const Vote &) = default;
};

struct Pair {
  Symbol before = kNoSymbol;
  Symbol after = kNoSymbol;
  /// Another pair with the same old symbol.
  uint32_t next = ~uint32_t{0};
  bool renamed = false;
  /// Whether its locations had to move, when its votes were last taken.
  bool edited = false;
  uint8_t alignments = 0;
  Evidence evidence = {};
  float score = 0;
  /// Sorted.
  std::vector<Vote> votes = {};
};

/// What is known of the name of a function that has no namesake.
struct Naming {
  NameTree tree;
  NameForm form;
};

class Pairs {
public:
  Pairs(const Sides &sides, const MatchOptions &options);
  Pairs(const Pairs &) = delete;
  Pairs &operator=(const Pairs &) = delete;
  ~Pairs() = default;

  const Sides &sides() const { return sides_; }
  const MatchOptions &options() const { return options_; }
  std::vector<Pair> &all() { return pairs_; }
  const std::vector<Pair> &all() const { return pairs_; }

  void add(Pair pair);
  bool is_open(Age age, Symbol symbol) const {
    return age == Age::Old ? first_[symbol] == kNone && sides_.before.free[symbol]
                           : !claimed_[symbol] && sides_.after.free[symbol];
  }
  /// The first match of an old symbol, or kNoSymbol.
  Symbol heir(Symbol before) const {
    return first_[before] == kNone ? kNoSymbol : pairs_[first_[before]].after;
  }
  bool has(Symbol before, Symbol after) const;
  /// Calls `use(index)` for each pair of an old symbol, the first match first.
  template <class Use> void for_each_pair(Symbol before, Use &&use) const {
    for (uint32_t at = first_[before]; at != kNone; at = pairs_[at].next)
      use(at);
  }

  /// Parses those of these names that are not parsed yet.
  void parse_names(Age age, std::span<const Symbol> symbols);
  /// An empty form for a name that is not parsed.
  const NameForm &form(Age age, Symbol symbol) const;
  const NameRules &rules() const { return rules_; }
  /// Learns from the renames since the last call. Returns whether the rules changed.
  bool learn_rules();

  /// Aligns a pair's bodies by what is known of their callees.
  LocateInput locate_input(const Pair &pair) const;
  /// Aligns the pair anew and replaces its votes. Safe to call for several pairs at once.
  void take_votes(Pair &pair) const;

private:
  static constexpr uint32_t kNone = ~uint32_t{0};
  using Namings = std::vector<std::unique_ptr<Naming>>;

  Namings &namings(Age age) { return age == Age::Old ? old_namings_ : new_namings_; }

  const Sides &sides_;
  const MatchOptions &options_;
  std::vector<Pair> pairs_;
  std::vector<uint32_t> first_; ///< By old symbol.
  std::vector<bool> claimed_;   ///< By new symbol.
  Words words_;
  NameRules rules_{words_};
  Namings old_namings_;
  Namings new_namings_;
  NameForm no_form_;
  size_t observed_ = 0;
  CalleeLookup old_callee_;
  CalleeLookup new_callee_;
};

/// Matches what has no namesake, starting from the pairs that are there.
void find_renames(Pairs &pairs);

} // namespace sprof::matcher
