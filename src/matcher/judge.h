// Weighs the evidence that an old function and a new one are the same.
#pragma once

#include "matcher/pairs.h"

#include <string_view>
#include <unordered_set>
#include <vector>

namespace sprof::matcher {

/// A pair needs this much, however unrivalled it is. No one kind of weak evidence reaches it.
inline constexpr float kMinScore = 4;

struct Verdict {
  Symbol before = kNoSymbol;
  Symbol after = kNoSymbol;
  /// The sum of the evidence for and against.
  float score = 0;
  /// How often the calls that vouch for the pair ran.
  uint64_t calls = 0;
  Evidence evidence = {};
  /// Why the pair may not be made whatever its score, or null.
  const char *veto = nullptr;
};

/// What the matched callers of an old function say about it.
struct Testimony {
  /// One for each new symbol, sorted; `strength` is summed over callers.
  std::vector<Vote> votes;
  /// Today's forms of its callers; and of those among them whose call was not an indirect one.
  std::vector<Symbol> callers;
  std::vector<Symbol> direct_callers;
  /// Today's forms of its callees, sorted, and the base names of those that have none.
  std::vector<Symbol> callees;
  std::vector<Word> open_callees;
  /// Whether a caller that votes has itself been edited or renamed.
  bool caller_changed = false;
};

class Judge {
public:
  explicit Judge(const Pairs &pairs);

  Testimony hear(Symbol before) const;
  Verdict judge(Symbol before, const Testimony &testimony, Symbol after) const;

  /// Whether the old function may well still exist outside what the program describes.
  bool may_live_elsewhere(Symbol before) const { return elsewhere_[before]; }

private:
  float weigh_callers(const Testimony &testimony, Verdict &verdict) const;
  float weigh_callees(const Testimony &testimony, Verdict &verdict) const;
  float weigh_shape(Verdict &verdict) const;
  float weigh_heat(const Verdict &verdict) const;
  bool may_be_other_copy(const Verdict &verdict) const;
  const char *objection(const Verdict &verdict, const Testimony &testimony,
                        const NameLikeness &names) const;

  const Pairs &pairs_;
  const Sides &sides_;
  std::vector<bool> elsewhere_;
  /// Of names that both sides have.
  std::unordered_set<std::string_view> surviving_salts_;
};

} // namespace sprof::matcher
