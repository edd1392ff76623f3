// Learns how names have changed from the renames that are already known.
//
// Once `v1::open` is known to be `v2::open`, and `v1::read` to be `v2::read`, the edit "v1 becomes
// v2" is a rule. It then matches `v1::close` with `v2::close`, though nothing else may link them.
// An edit becomes a rule if it recurs, and if most renames that could show it do.
#pragma once

#include "matcher/renames/name_edits.h"
#include "sprof/matcher.h"

#include <map>
#include <set>
#include <unordered_map>

namespace sprof::matcher {

class NameRules {
public:
  /// Borrows `words`, from which all the names that it sees must come.
  explicit NameRules(Words &words) : words_(words) {}

  const Words &words() const { return words_; }

  /// Notes the differences between the two names of a rename.
  void observe(const NameTree &old_name, const NameTree &new_name);
  /// Makes rules of the edits seen so far. Returns whether names may now compare differently.
  bool learn();

  bool empty() const { return rules_.empty(); }
  bool has(const Edit &edit) const { return rules_.contains(edit); }
  /// What an old word is now: itself, if no rule replaces it.
  Word replacement(Word word) const;
  /// The same for a base name under the prefix and suffix rules. A rule applies only if its result
  /// occurs in some name.
  Word with_affix_rules(Word word) const;

  /// The rules in words, most used first.
  std::vector<Rule> describe() const;

private:
  bool has_support(const Edit &edit, uint64_t renames) const;
  void keep_most_used_affixes();

  Words &words_;
  /// In how many renames an edit was seen.
  std::map<Edit, uint64_t> seen_;
  /// In how many an old word stayed or was replaced by any other, and a list kept its length.
  std::unordered_map<Word, uint64_t> kept_words_;
  std::unordered_map<Word, uint64_t> replaced_words_;
  std::map<ArgumentList, uint64_t> kept_lists_;

  std::set<Edit> rules_;
  /// Two kinds of those rules, in the form in which they are applied.
  std::unordered_map<Word, Word> replacements_;
  std::vector<Edit> affixes_;
};

} // namespace sprof::matcher
