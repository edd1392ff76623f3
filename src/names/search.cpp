// A profile has symbols, but people type names as they know them from the source, and leave parts
// out. So "farm::lay" must find "_ZN4farm3layIiEEvT_", which is "void farm::lay<int>(int)", and
// "Farm::ley" should suggest it.
#include "sprof/search.h"

#include "names/abbreviate.h"
#include "names/identifiers.h"
#include "names/name_tree.h"
#include "names/spellings.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <compare>

namespace sprof {
namespace {

using llvm::StringRef;

bool is_identifier_byte(char byte) { return llvm::isAlnum(byte) || byte == '_'; }

/// The identifier in the query's base name: "Hen" for "farm::Hen::~Hen()". A symbol holds it
/// verbatim, unless it is an operator or an abbreviated part of the standard library.
std::string base_identifier_of(std::string_view query) {
  // Demanglers invent names such as "{closure#0}" and "'unnamed'", which no symbol spells out.
  while (query.ends_with('}') && StringRef(query).contains("::{"))
    query = query.substr(0, query.rfind("::{"));
  std::string base = base_name_of(query);
  if (base.starts_with('\''))
    return {};
  return StringRef(base).drop_until(is_identifier_byte).take_while(is_identifier_byte).str();
}

std::optional<NameId> find_symbol_or_guid(const Names &names, std::string_view query) {
  Guid hashed = guid_of(query);
  std::optional<Guid> number = parse_guid(query);
  for (uint32_t id = 0; id < names.size(); id++) {
    Name name = names[NameId{id}];
    bool is_symbol = name.has_text() ? name.text() == query : name.guid() == hashed;
    if (is_symbol || (number && name.guid() == *number))
      return NameId{id};
  }
  return std::nullopt;
}

/// Whether a query may leave out `head`, the start of a demangled name, as being the return type.
bool may_be_return_type(std::string_view head) {
  auto count = [&](char byte) { return std::ranges::count(head, byte); };
  return head.empty() ||
         (head.ends_with(' ') && count('<') == count('>') && count('(') == count(')'));
}

/// Whether a query may leave out `tail`, the end of a demangled name, as being the parameters, an
/// ABI tag, a qualifier, a suffix or Rust's hash.
bool may_follow_name(std::string_view tail) {
  constexpr size_t kRustHashBytes = std::string_view("::h0123456789abcdef").size();
  return tail.empty() || tail.starts_with('(') || tail.starts_with("[abi:") ||
         tail.starts_with(" const") || tail.starts_with(" (.") ||
         (tail.starts_with("::h") && tail.size() == kRustHashBytes);
}

/// Whether `query` is `demangled`, but for what it may leave out at either end.
bool spells(std::string_view demangled, std::string_view query) {
  // The first occurrence may be in the return type, as "farm::lay" is in "farm::layer farm::lay()".
  for (size_t at = 0; (at = demangled.find(query, at)) != std::string_view::npos; at++) {
    std::string_view head = demangled.substr(0, at);
    std::string_view tail = demangled.substr(at + query.size());
    // Parentheses that come before the query are the parameters, unless more of them follow. Then
    // they are part of a return type such as "decltype(x)".
    bool is_past_parameters = StringRef(head).contains('(') && !StringRef(tail).contains('(');
    if (!is_past_parameters && may_follow_name(tail) && may_be_return_type(head))
      return true;
  }
  return false;
}

// How far a name is from a query: 0 to kMaxEdits edits, or one of the two distances after that.
constexpr unsigned kMaxEdits = 2;
constexpr unsigned kContainsQuery = kMaxEdits + 1;
constexpr unsigned kUnrelated = kContainsQuery + 1;

unsigned edit_distance(StringRef name, StringRef typed) {
  // In a short word, two edits would match nearly anything.
  constexpr size_t kBytesPerExtraEdit = 4;
  unsigned most = std::min(kMaxEdits, static_cast<unsigned>(typed.size() / kBytesPerExtraEdit) + 1);
  if (std::max(name.size(), typed.size()) - std::min(name.size(), typed.size()) > most)
    return kUnrelated;
  unsigned edits = name.edit_distance(typed, /*AllowReplacements=*/true, most);
  return edits <= most ? edits : kUnrelated;
}

/// Suggestions sort by these members, the best first.
struct Suggestion {
  unsigned distance = kUnrelated;
  bool lacks_base_name = false;
  size_t symbol_bytes = 0;
  std::string_view symbol;
  NameId id = {};

  friend auto operator<=>(const Suggestion &, const Suggestion &) = default;
};

/// Compares the whole symbol, and each identifier in it, ignoring case. `query` and its `base` name
/// are in lower case.
Suggestion rate(NameId id, std::string_view symbol, StringRef query, StringRef base) {
  std::string lowered = StringRef(symbol).lower();
  bool contains_base = StringRef(lowered).contains(base);
  unsigned distance = std::min(edit_distance(lowered, query), edit_distance(lowered, base));
  if (contains_base && !base.empty())
    distance = std::min(distance, kContainsQuery);
  for_each_identifier(symbol, [&](std::string_view identifier) {
    auto start = static_cast<size_t>(identifier.data() - symbol.data());
    StringRef lowered_identifier = StringRef(lowered).substr(start, identifier.size());
    distance = std::min(distance, edit_distance(lowered_identifier, base));
  });
  return {distance, !contains_base, symbol.size(), symbol, id};
}

/// A query in two parts.
struct TypedName {
  std::string_view stem;
  /// What the compiler added, as a symbol spells it: ".__uniq.42".
  std::string suffix;
};

/// Takes "f.__uniq.42", LLVM's "f(int) (.__uniq.42)" and GNU's "f(int) [clone .__uniq.42]".
TypedName split_suffix(StringRef query) {
  if (auto [stem, rest] = query.rsplit(" (."); rest.consume_back(")"))
    return {stem, "." + rest.str()};
  constexpr llvm::StringLiteral kClone = " [clone ";
  if (auto [stem, clones] = query.split(kClone); clones.consume_back("]")) {
    std::string suffix;
    for (StringRef clone : llvm::split(clones, kClone))
      suffix += clone.rtrim(']');
    return {stem, suffix};
  }
  StringRef stem = canonical_name(query, SuffixPolicy::Selected, /*keep_unique_suffix=*/false);
  return {stem, query.drop_front(stem.size()).str()};
}

bool has_unique_suffixes(const Names &names) {
  for (uint32_t id = 0; id < names.size(); id++)
    if (has_unique_suffix(names[NameId{id}]))
      return true;
  return false;
}

/// The symbol that `stem` and `suffix` spell together. Failing that, all that `stem` stands for,
/// mangled or demangled, and that end in `suffix`.
std::vector<NameId> search_stem(const Names &names, std::string_view stem,
                                std::string_view suffix) {
  if (std::optional<NameId> exact = find_symbol_or_guid(names, std::string(stem).append(suffix)))
    return {*exact};
  if (stem.empty())
    return {};

  // Demangling every name would take ten times as long as reading the whole profile, so only the
  // symbols that contain the base name are demangled.
  StringRef typed = stem;
  bool base_is_verbatim = !typed.contains("operator") && !typed.contains("std::");
  std::string required = base_is_verbatim ? base_identifier_of(stem) : "";
  bool wants_every_instance = !typed.contains('<') || typed.contains(kElidedArguments);
  std::string bare_stem = without_template_arguments(stem);

  std::vector<NameId> found;
  for (uint32_t id = 0; id < names.size(); id++) {
    std::string_view symbol = names[NameId{id}].text();
    if (!StringRef(symbol).contains(required) || !symbol.ends_with(suffix))
      continue;
    std::string demangled = demangle(symbol);
    if (canonical_name(symbol, SuffixPolicy::Selected, /*keep_unique_suffix=*/false) == stem ||
        spells(demangled, stem) ||
        (wants_every_instance && spells(without_template_arguments(demangled), bare_stem)))
      found.push_back(NameId{id});
  }
  std::ranges::sort(
      found, [&](NameId a, NameId b) { return std::is_lt(compare_names(names[a], names[b])); });
  return found;
}

} // namespace

std::vector<NameId> search_names(const Names &names, std::string_view query) {
  auto [stem, typed_suffix] = split_suffix(query);
  bool has_demangled_suffix = std::string(stem) + typed_suffix != query;
  if (has_demangled_suffix)
    if (std::optional<NameId> exact = find_symbol_or_guid(names, query))
      return {*exact};

  // As in a compiler, a suffix that the profile does not keep is cut. Among names that do keep
  // `.__uniq.`, one without it is another function.
  std::vector<std::string_view> suffixes =
      spellings_of(typed_suffix, SuffixPolicy::Selected, /*keep_unique_suffix=*/true);
  if (has_unique_suffix(suffixes.back()) && !has_unique_suffixes(names))
    suffixes.push_back(
        canonical_name(suffixes.back(), SuffixPolicy::Selected, /*keep_unique_suffix=*/false));
  for (std::string_view suffix : suffixes)
    if (std::vector<NameId> found = search_stem(names, stem, suffix); !found.empty())
      return found;
  return {};
}

std::vector<NameId> suggest_names(const Names &names, std::string_view query, size_t count) {
  std::string lowered = StringRef(query).lower();
  std::string base = base_identifier_of(lowered);
  std::vector<Suggestion> suggestions;
  for (uint32_t id = 0; id < names.size(); id++) {
    std::string_view symbol = names[NameId{id}].text();
    if (symbol.empty())
      continue;
    if (Suggestion rated = rate(NameId{id}, symbol, lowered, base); rated.distance < kUnrelated)
      suggestions.push_back(rated);
  }
  std::ranges::sort(suggestions);
  std::vector<NameId> nearest;
  for (size_t i = 0; i < std::min(count, suggestions.size()); i++)
    nearest.push_back(suggestions[i].id);
  return nearest;
}

} // namespace sprof
