// A symbol is hashed as it is parsed: each node from its kind and its children. Where the hash is
// that of a remapped fragment, the other fragment's takes its place, and so reaches every parent.
// Back-references are resolved by then, so it does not matter that their numbers differ.
#include "names/remapping.h"

#include "names/demangle.h"
#include "names/node_arena.h"
#include "sprof/files.h"

#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>

#include <unordered_set>

namespace sprof {
namespace {

using Replacements = std::unordered_map<uint64_t, uint64_t>;
using Hashes = std::unordered_set<uint64_t>;

class HashingAllocator : public NodeArena {
public:
  const Replacements *replacements = nullptr;
  /// If this is set, it receives the hash of every node.
  Hashes *parts = nullptr;

  // NOLINTNEXTLINE(readability-identifier-naming): the parser calls it.
  template <class T, class... Arguments> itanium::Node *makeNode(Arguments &&...arguments) {
#if LLVM_VERSION_MAJOR < 15
    // Later parsers give `St3foo` and `N3std3fooE` one tree.
    if constexpr (std::is_same_v<T, itanium::StdQualifiedName>)
      return makeNode<itanium::NestedName>(makeNode<itanium::NameType>("std"), arguments...);
#endif
    uint64_t children = llvm::hash_combine(hash_of(arguments)...);
    T *node = construct<T>(std::forward<Arguments>(arguments)...);
    uint64_t hash = llvm::hash_combine(node->getKind(), children);
    // Before a constructor, the parser spells out an abbreviation such as `Ss`.
    if constexpr (std::is_same_v<T, itanium::ExpandedSpecialSubstitution>)
      node->match(
          [&](auto which) { hash = number_of(makeNode<itanium::SpecialSubstitution>(which)); });
    if (auto replacement = replacements->find(hash); replacement != replacements->end())
      hash = replacement->second;
    if (parts)
      parts->insert(hash);
    set_number(node, hash);
    return node;
  }

private:
  template <class Argument> static uint64_t hash_of(const Argument &argument) {
    if constexpr (std::is_convertible_v<Argument, const itanium::Node *>) {
      return number_of(argument);
    } else if constexpr (std::is_same_v<Argument, itanium::NodeArray>) {
      uint64_t hash = 0;
      for (const itanium::Node *node : argument)
        hash = llvm::hash_combine(hash, number_of(node));
      return hash;
    } else if constexpr (std::is_convertible_v<const Argument &, const char *>) {
      return hash_of(std::string_view(argument));
    } else if constexpr (requires { argument.size(); }) {
      return llvm::hash_combine_range(argument.begin(), argument.end());
    } else {
      return static_cast<uint64_t>(argument);
    }
  }
};

class HashingParser : public itanium::ManglingParser<HashingAllocator> {
public:
  HashingParser(llvm::StringRef text, const Replacements &replacements, Hashes *parts = nullptr)
      : itanium::ManglingParser<HashingAllocator>(text.begin(), text.end()) {
    ASTAllocator.replacements = &replacements;
    ASTAllocator.parts = parts;
  }

  std::optional<uint64_t> symbol() {
    llvm::StringRef text(First, numLeft());
    if (text.take_front() == "_" && text.ltrim('_').take_front() == "Z")
      return text.size() > kMaxParsedSymbolBytes ? std::nullopt : hash_of_all(parse());
    // The name of a C function is hashed as the encoding `3foo` is.
    return NodeArena::number_of(make<itanium::NameType>(text.str().c_str()));
  }

  std::optional<uint64_t> fragment(llvm::StringRef kind) {
    if (kind == "encoding")
      return hash_of_all(parseEncoding());
    // The grammar has no <name> for the namespace std or for an abbreviation, but a file may.
    if (kind == "name" && numLeft() == 2 && consumeIf("St"))
      return hash_of_all(make<itanium::NameType>("std"));
    return hash_of_all(kind == "type" || look() == 'S' ? parseType() : parseName());
  }

private:
  std::optional<uint64_t> hash_of_all(const itanium::Node *root) const {
    if (root == nullptr || numLeft() != 0)
      return std::nullopt;
    return NodeArena::number_of(root);
  }
};

/// Returns what was expected, or null if the line is good. `used` has the parts of earlier lines.
const char *add_line(llvm::StringRef line, Replacements &replacements, Hashes &used) {
  llvm::SmallVector<llvm::StringRef, 3> words;
  llvm::SplitString(line, words, " \t");
  if (words.size() != 3)
    return "a kind and two mangling fragments";
  llvm::StringRef kind = words[0];
  if (kind != "name" && kind != "type" && kind != "encoding")
    return "the kind to be 'name', 'type' or 'encoding'";
  if (line.size() > kMaxParsedSymbolBytes)
    return "fragments of at most 8 KB";

  Hashes first_parts;
  Hashes second_parts;
  std::optional<uint64_t> first =
      HashingParser(words[1], replacements, &first_parts).fragment(kind);
  if (!first)
    return "the first fragment to be a valid mangling of its kind";
  std::optional<uint64_t> second =
      HashingParser(words[2], replacements, &second_parts).fragment(kind);
  if (!second)
    return "the second fragment to be a valid mangling of its kind";
  if (*first == *second)
    return nullptr;

  // Replacing a part of another fragment would change the hash that was recorded for that one.
  if (!used.contains(*first) && !second_parts.contains(*first))
    replacements[*first] = *second;
  else if (!used.contains(*second) && !first_parts.contains(*second))
    replacements[*second] = *first;
  else
    return "a fragment that no earlier line uses; move this line up";
  used.merge(first_parts);
  used.merge(second_parts);
  return nullptr;
}

} // namespace

Result<Remapping> Remapping::read(const std::filesystem::path &path) {
  SPROF_TRY(std::vector<ListLine> lines, read_list(path));
  Remapping remapping;
  Hashes used;
  for (const ListLine &line : lines)
    if (const char *expected = add_line(line.text, remapping.replacements_, used))
      return Error{
          .what = std::string("expected ") + expected, .file = path.string(), .line = line.number};
  return remapping;
}

std::optional<uint64_t> Remapping::key_of(std::string_view symbol) const {
  return HashingParser({symbol.data(), symbol.size()}, replacements_).symbol();
}

} // namespace sprof
