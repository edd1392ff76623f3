#include "matcher/renames/name_form.h"

#include "matcher/weights.h"
#include "support/containers/runs.h"
#include "support/hash.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace sprof::matcher {
namespace {

using Items = std::vector<NameItem>;

uint64_t pack(uint64_t high, uint32_t low) { return high << 32 | low; }

uint64_t hash_items(const Items &items, size_t begin, size_t end) {
  uint64_t hash = 0;
  for (size_t at = begin; at < end; at++)
    hash = hash_combine(hash, pack(items[at].word, static_cast<uint32_t>(items[at].end - at)));
  return hash;
}

/// Twice the common part of two sorted lists, over their lengths; 1 if both are empty.
template <class List> float share_in_common(const List &a, const List &b) {
  if (a.empty() && b.empty())
    return 1;
  return float(2 * count_common(a, b)) / float(a.size() + b.size());
}

float share_in_common(const LetterPairs &a, const LetterPairs &b) {
  return float(2 * (a & b).count()) / float(a.count() + b.count() + 1);
}

/// Pairs of adjacent letters survive a change of case, of underscores or of word order.
LetterPairs letter_pairs(std::string_view word) {
  constexpr size_t kAlphabetSize = 37; // Letters, digits and one for the rest.
  LetterPairs pairs;
  size_t previous = 0;
  for (char byte : word.substr(0, weights::kMaxLetters)) {
    if (byte == '_')
      continue;
    size_t letter = static_cast<uint8_t>(llvm::toLower(byte));
    pairs.set((previous * kAlphabetSize + letter) % pairs.size());
    previous = letter;
  }
  return pairs;
}

/// Copies a name without the scopes and arguments that the rules say the other side lacks. An old
/// name also gets its words replaced.
class Rewriter {
public:
  Rewriter(const NameRules &rules, const Items &from, Side side)
      : rules_(rules), from_(from), side_(side) {
    items.reserve(from.size());
    words.reserve(2 * from.size());
    copy_sequence(0, static_cast<uint32_t>(from.size()), 0);
  }

  Word replaced(Word word) const { return side_ == Side::Old ? rules_.replacement(word) : word; }

  Items items;
  /// NameForm::words, not yet sorted.
  std::vector<uint64_t> words;

private:
  /// `argument_slot` stands for the template and the position that the sequence is an argument at.
  void copy_sequence(uint32_t begin, uint32_t end, uint64_t argument_slot) {
    Word owner = kNoWord;
    for (uint32_t at = begin; at < end; at = from_[at].end) {
      NameItem item = from_[at];
      if (item.kind == NameItem::Group) {
        copy_group(at, owner);
        continue;
      }
      owner = item.word;
      bool is_scope = at + 1 < end && from_[at + 1].kind == NameItem::Scoped;
      if (is_scope && rules_.has({.kind = Edit::Scope, .side = side_, .from = item.word}))
        continue;
      item.word = replaced(item.word);
      words.push_back(item.word);
      words.push_back(pack(argument_slot, item.word));
      close(open(item));
    }
  }

  void copy_group(uint32_t group, Word owner) {
    Edit removal{.kind = Edit::Argument, .side = side_, .list = {owner, from_[group].word}};
    for (uint32_t at = group + 1; at < from_[group].end; at = from_[at].end)
      removal.list.length++;
    uint64_t first_slot = uint64_t{replaced(owner)} * weights::kDistinctPositions;
    size_t group_copy = open(from_[group]);
    uint32_t kept = 0;
    for (uint32_t at = group + 1; at < from_[group].end; at = from_[at].end, removal.position++) {
      if (rules_.has(removal))
        continue;
      size_t argument_copy = open(from_[at]);
      copy_sequence(at + 1, from_[at].end,
                    first_slot + std::min(kept++, weights::kDistinctPositions - 1));
      close(argument_copy);
    }
    close(group_copy);
  }

  size_t open(NameItem item) {
    items.push_back(item);
    return items.size() - 1;
  }
  void close(size_t at) { items[at].end = static_cast<uint32_t>(items.size()); }

  const NameRules &rules_;
  const Items &from_;
  Side side_;
};

bool has_template_arguments(const Items &items, uint32_t at, const Words &words) {
  return at + 1 < items.size() && words[items[at + 1].word] == "<";
}

/// From the start of the qualified name, so without a C++ return type, to the end of the base
/// name's template arguments.
uint64_t hash_instance(const Items &items, std::span<const uint32_t> path, Mangling mangling,
                       const Words &words) {
  uint32_t last = path.back();
  if (has_template_arguments(items, last, words))
    last++;
  return hash_items(items, is_cxx(mangling) ? path.front() : 0, items[last].end);
}

NameLikeness::Level level_of(const NameForm &old_form, const NameForm &new_form) {
  bool same_path = old_form.path_hash == new_form.path_hash;
  // Each mangling spells arguments in its own way, or not at all, so across two the path decides.
  if (old_form.original_hash == new_form.original_hash ||
      old_form.whole_hash == new_form.whole_hash ||
      (same_path && old_form.mangling != new_form.mangling))
    return NameLikeness::Same;
  if (old_form.instance_hash == new_form.instance_hash)
    return NameLikeness::SameInstance;
  if (same_path)
    return NameLikeness::SamePath;
  return old_form.base == new_form.base ? NameLikeness::SameBase : NameLikeness::Unrelated;
}

} // namespace

NameForm form_of(const NameTree &name, Side side, const NameRules &rules) {
  NameForm form;
  form.mangling = name.mangling;
  form.piece = name.piece;
  Rewriter rewriter(rules, name.items, side);
  Items &items = rewriter.items;
  std::vector<uint32_t> path = path_of(items, rules.words());
  if (path.empty())
    return form;

  NameItem &base = items[path.back()];
  if (side == Side::Old)
    base.word = rules.with_affix_rules(base.word);
  form.base = base.word;
  form.base_letters = letter_pairs(rules.words()[base.word]);
  form.original_hash = hash_items(name.items, 0, name.items.size());
  form.whole_hash = hash_items(items, 0, items.size());
  form.instance_hash = hash_instance(items, path, name.mangling, rules.words());
  for (uint32_t at : path) {
    form.path_hash = hash_combine(form.path_hash, items[at].word);
    form.is_instance |= has_template_arguments(items, at, rules.words());
    if (at != path.back())
      form.scopes.push_back(items[at].word);
  }
  std::ranges::sort(form.scopes);
  sort_unique(rewriter.words);
  form.words = rewriter.words;
  for (const Decoration &decoration : name.decorations) {
    if (Word word = rewriter.replaced(decoration.word); word != kNoWord)
      form.decorations.push_back(word);
    form.is_structor |= decoration.kind == Decoration::Structor;
  }
  sort_unique(form.decorations);
  return form;
}

NameLikeness compare(const NameForm &old_form, const NameForm &new_form) {
  if (!old_form.is_known() || !new_form.is_known())
    return {};
  NameLikeness likeness{.level = level_of(old_form, new_form)};
  bool unrelated = likeness.level == NameLikeness::Unrelated;
  likeness.base_letters =
      unrelated ? share_in_common(old_form.base_letters, new_form.base_letters) : 1;
  likeness.scopes = share_in_common(old_form.scopes, new_form.scopes);
  // The words of such names earn nothing, and they are the costly part.
  if (unrelated && likeness.scopes == 0)
    return likeness;
  likeness.words = share_in_common(old_form.words, new_form.words);
  likeness.decorations = share_in_common(old_form.decorations, new_form.decorations);
  return likeness;
}

} // namespace sprof::matcher
