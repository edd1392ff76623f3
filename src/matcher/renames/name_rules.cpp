#include "matcher/renames/name_rules.h"

#include "matcher/weights.h"

#include <algorithm>
#include <tuple>

namespace sprof::matcher {
namespace {

template <class Map> uint64_t count_in(const Map &counts, const typename Map::key_type &key) {
  auto found = counts.find(key);
  return found == counts.end() ? 0 : found->second;
}

bool replaces_word(const Edit &edit) { return edit.kind == Edit::Replace && edit.from != kNoWord; }

/// Names are compared across manglings, and without their decorations, in any case. So a new
/// mangling or a new decoration is a rule only for the report.
bool affects_comparison(const Edit &edit) {
  return edit.kind == Edit::Replace ? replaces_word(edit) : edit.kind != Edit::Remangle;
}

const char *name_of(Mangling mangling) {
  switch (mangling) {
  case Mangling::Itanium:
    return "C++ mangling";
  case Mangling::Microsoft:
    return "MSVC mangling";
  case Mangling::RustLegacy:
    return "Rust's legacy mangling";
  case Mangling::RustV0:
    return "Rust's v0 mangling";
  case Mangling::Plain:
    break;
  }
  return "unmangled names";
}

Rule describe_edit(const Edit &edit, const Words &words) {
  std::string from(words[edit.from]);
  std::string to(words[edit.to]);
  auto only_on_its_side = [&](std::string with, std::string without) {
    return edit.side == Side::Old ? Rule{std::move(with), std::move(without)}
                                  : Rule{std::move(without), std::move(with)};
  };
  switch (edit.kind) {
  case Edit::Remangle:
    if (edit.old_mangling == edit.new_mangling)
      return {"a Rust symbol's hash", "another hash"};
    return {name_of(edit.old_mangling), name_of(edit.new_mangling)};
  case Edit::Prefix:
    return {from + "*", to + "*"};
  case Edit::Suffix:
    return {"*" + from, "*" + to};
  case Edit::Scope:
    return only_on_its_side(from + "::", "");
  case Edit::Argument: {
    std::string owner(words[edit.list.owner]);
    const char *kind =
        words[edit.list.bracket] == "<" ? " with template argument " : " with parameter ";
    return only_on_its_side(owner + kind + std::to_string(edit.position + 1) + " of " +
                                std::to_string(edit.list.length),
                            owner);
  }
  case Edit::Replace:
    break;
  }
  return {from, to};
}

} // namespace

void NameRules::observe(const NameTree &old_name, const NameTree &new_name) {
  if (old_name.items.empty() || new_name.items.empty())
    return;
  NameDifference difference = diff_names(old_name, new_name, words_);
  for (const Edit &edit : difference.edits) {
    seen_[edit]++;
    if (replaces_word(edit))
      replaced_words_[edit.from]++;
  }
  for (Word word : difference.kept_words)
    kept_words_[word]++;
  for (const ArgumentList &list : difference.kept_lists)
    kept_lists_[list]++;
}

bool NameRules::has_support(const Edit &edit, uint64_t renames) const {
  // A file's hash is too long to be replaced by chance, so one rename settles it.
  bool replaces_hash = edit.kind == Edit::Replace && !unit_hash_of(words_[edit.from]).empty();
  uint64_t needed = edit.is_affix() ? weights::kMinAffixSupport : weights::kMinRuleSupport;
  if (renames < needed && !replaces_hash)
    return false;

  uint64_t against = 0;
  if (replaces_word(edit))
    against = count_in(kept_words_, edit.from) + count_in(replaced_words_, edit.from) - renames;
  else if (edit.kind == Edit::Scope)
    against = count_in(kept_words_, edit.from);
  else if (edit.kind == Edit::Argument)
    against = count_in(kept_lists_, edit.list);
  return renames > against;
}

// Ties are broken by text, because the numbers of words depend on the order of the functions.
void NameRules::keep_most_used_affixes() {
  auto spelling = [&](const Edit &edit) {
    return std::tuple(edit.kind, words_[edit.from], words_[edit.to]);
  };
  std::ranges::sort(affixes_, [&](const Edit &a, const Edit &b) {
    return seen_.at(a) != seen_.at(b) ? seen_.at(a) > seen_.at(b) : spelling(a) < spelling(b);
  });
  affixes_.resize(std::min(affixes_.size(), weights::kMaxAffixRules));
}

bool NameRules::learn() {
  std::set<Edit> former = std::exchange(rules_, {});
  replacements_.clear();
  affixes_.clear();
  for (const auto &[edit, renames] : seen_) {
    if (!has_support(edit, renames))
      continue;
    if (edit.is_affix())
      affixes_.push_back(edit);
    else
      rules_.insert(edit);
    if (replaces_word(edit))
      replacements_[edit.from] = edit.to;
  }
  keep_most_used_affixes();
  rules_.insert(affixes_.begin(), affixes_.end());

  std::vector<Edit> changed;
  std::ranges::set_symmetric_difference(former, rules_, std::back_inserter(changed));
  return std::ranges::any_of(changed, affects_comparison);
}

Word NameRules::replacement(Word word) const {
  auto found = replacements_.find(word);
  return found == replacements_.end() ? word : found->second;
}

Word NameRules::with_affix_rules(Word word) const {
  std::string_view text = words_[word];
  for (const Edit &edit : affixes_) {
    std::string_view from = words_[edit.from];
    std::string changed;
    if (edit.kind == Edit::Prefix && text.starts_with(from))
      changed.append(words_[edit.to]).append(text.substr(from.size()));
    else if (edit.kind == Edit::Suffix && text.ends_with(from))
      changed.append(text.substr(0, text.size() - from.size())).append(words_[edit.to]);
    if (Word found = words_.find(changed); found != kNoWord)
      return found;
  }
  return word;
}

std::vector<Rule> NameRules::describe() const {
  std::vector<Rule> described;
  for (const Edit &edit : rules_) {
    described.push_back(describe_edit(edit, words_));
    described.back().renames = seen_.at(edit);
  }
  std::ranges::sort(described, [](const Rule &a, const Rule &b) {
    return std::tie(b.renames, a.from, a.to) < std::tie(a.renames, b.from, b.to);
  });
  return described;
}

} // namespace sprof::matcher
