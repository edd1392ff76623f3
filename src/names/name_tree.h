// To say how alike two names are, one must know which word is the function's own name, which are
// its scopes, and which are only types. This parses a demangled name into a tree that tells, and
// that is the same for C, C++ and both of Rust's schemes. For "void farm::lay<int>(Hen, long)":
//
//   0 Plain   void          3 Group <           6 Group (
//   1 Plain   farm          4   Argument        7   Argument       9   Argument
//   2 Scoped  lay           5     Plain int     8     Plain Hen   10     Plain long
//
// Its path is items 1 and 2, and its base name is "lay".
#pragma once

#include "names/identifiers.h"
#include "names/symbol_parts.h"
#include "names/words.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sprof {

/// An item of a demangled name, stored in preorder. A name, like each Argument, is a sequence of
/// words and groups.
struct NameItem {
  enum Kind : uint8_t {
    Plain,    ///< A word.
    Scoped,   ///< A word that follows `::`.
    Group,    ///< A pair of brackets. Its children are Arguments.
    Argument, ///< What lies between the commas of a Group. It has no word.
  };
  static constexpr unsigned kEndBits = 24;

  Word word = kNoWord; ///< For a Group, its opening bracket.
  /// The position after this item and all that it holds, which is that of its next sibling.
  uint32_t end : kEndBits = 0;
  Kind kind : 8 = Plain;
};

/// SymbolParts, parsed and interned.
struct NameTree {
  Mangling mangling = Mangling::Plain;
  /// Empty for a name that is only a GUID, or is too long.
  std::vector<NameItem> items;
  std::vector<Decoration> decorations;
  Word piece = kNoWord;
};

/// Never fails: a bracket that does not pair up is passed over, and the end of a huge name is left
/// out. A name that is not mangled is one word.
NameTree parse_name(const SymbolParts &parts, Words &words);

/// The positions of the words that qualify the function's own name, outermost first and ending in
/// that name: no return type, template argument, parameter or constraint. Rust's "<Hen as
/// Bird>::lay" gives Hen, Bird and lay.
std::vector<uint32_t> path_of(const std::vector<NameItem> &items, const Words &words);

/// The last word of the path of a name that is already demangled, or was typed. Empty if there is
/// none.
std::string base_name_of(std::string_view demangled);

} // namespace sprof
