// Measures how alike an old name and a new name are.
//
// Each name is rewritten by the learnt rules and reduced to a few hashes, so that a comparison
// takes no parsing. For `void ns::Map<int>::put<char>(Key)`:
//
//     base       put
//     path       ns::Map::put
//     instance   ns::Map<int>::put<char>
//     whole      void ns::Map<int>::put<char>(Key)
#pragma once

#include "matcher/renames/name_rules.h"

#include <llvm/ADT/SmallVector.h>

#include <bitset>
#include <vector>

namespace sprof::matcher {

/// A bit for each pair of adjacent letters in an identifier, by a hash of the pair.
using LetterPairs = std::bitset<512>;

struct NameForm {
  Mangling mangling = Mangling::Plain;
  /// NameTree::piece.
  Word piece = kNoWord;
  /// A constructor or destructor, which has aliases that are spelt alike.
  bool is_structor = false;
  /// An instance of a template, or a member of one, which a module has only if it uses it.
  bool is_instance = false;
  /// kNoWord if nothing is known of the name.
  Word base = kNoWord;
  LetterPairs base_letters;
  /// No hash includes decorations. All but the last are of the rewritten name.
  uint64_t path_hash = 0;
  uint64_t instance_hash = 0;
  uint64_t whole_hash = 0;
  uint64_t original_hash = 0;
  /// These three are sorted.
  llvm::SmallVector<Word, 4> scopes;
  llvm::SmallVector<Word, 2> decorations;
  /// Each word of the name, and each again with the argument position that it stands in.
  std::vector<uint64_t> words;

  bool is_known() const { return base != kNoWord; }
};

NameForm form_of(const NameTree &name, Side side, const NameRules &rules);

struct NameLikeness {
  /// The largest part of the two names that is equal.
  enum Level : uint8_t { Unrelated, SameBase, SamePath, SameInstance, Same };

  Level level = Unrelated;
  /// The shares, from 0 to 1, of NameForm's members that the two names have in common.
  float base_letters = 0;
  float scopes = 0;
  float words = 0;
  float decorations = 0;
};

NameLikeness compare(const NameForm &old_form, const NameForm &new_form);

} // namespace sprof::matcher
