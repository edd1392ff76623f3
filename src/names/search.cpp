// A profile has symbols, but people type names as they know them from the source, and leave parts
// out. So "farm::lay" must find "_ZN4farm3layIiEEvT_", which is "void farm::lay<int>(int)", and
// "Farm::ley" should suggest it.
#include "sprof/search.h"

#include "names/abbreviate.h"
#include "names/guids.h"
#include "names/identifiers.h"
#include "names/name_tree.h"
#include "names/spellings.h"
#include "names/substring_finder.h"
#include "support/containers/runs.h"
#include "support/parallel.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <compare>
#include <iterator>
#include <map>
#include <optional>
#include <unordered_map>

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

/// The scope just before `base` in a name without template arguments: "Hen" for "farm::Hen::lay()".
/// Empty unless it is plainly an identifier, which a symbol holds verbatim.
std::string scope_identifier_of(StringRef name, const std::string &base) {
  StringRef path = name.take_until([](char byte) { return byte == '('; });
  if (base.empty() || !path.consume_back("::" + base))
    return {};
  StringRef scope = path.contains("::") ? path.rsplit("::").second : path;
  return std::ranges::all_of(scope, is_identifier_byte) ? scope.str() : "";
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

constexpr size_t kNamesPerTask = 1 << 14;

/// That the name `id` matches the thing at `position` in a list of what is sought.
struct Hit {
  uint32_t position;
  NameId id;
};

/// Calls `scan(begin, end, hits)` for ranges of `names`. Returns the ids by position, in id order.
template <class Scan>
std::vector<std::vector<NameId>> scan_names(const Names &names, size_t positions, unsigned threads,
                                            Scan scan) {
  std::vector<std::vector<Hit>> by_task((names.size() / kNamesPerTask) + 1);
  // No task can fail.
  (void)parallel_ranges(names.size(), kNamesPerTask, threads,
                        [&](size_t begin, size_t end, unsigned) {
                          scan(static_cast<uint32_t>(begin), static_cast<uint32_t>(end),
                               by_task[begin / kNamesPerTask]);
                          return Result<void>();
                        });
  std::vector<std::vector<NameId>> ids(positions);
  for (const std::vector<Hit> &hits : by_task)
    for (Hit hit : hits)
      ids[hit.position].push_back(hit.id);
  return ids;
}

/// By the id of each of `spellings`, the names that it is the symbol or the number of.
std::vector<std::vector<NameId>>
find_symbols_or_guids(const Names &names, const NameTable &spellings, unsigned threads) {
  // A name with text is found by a GUID only if the GUID was typed as a number.
  std::unordered_multimap<Guid, uint32_t> by_hash;
  std::unordered_multimap<Guid, uint32_t> by_number;
  for (uint32_t i = 0; i < spellings.size(); i++) {
    by_hash.emplace(spellings[NameId{i}].guid(), i);
    if (std::optional<Guid> number = parse_guid(spellings[NameId{i}].text()))
      by_number.emplace(*number, i);
  }
  auto scan = [&](uint32_t begin, uint32_t end, std::vector<Hit> &hits) {
    std::vector<Guid> guids;
    if (!by_number.empty())
      guids = hash_names(
          end - begin, [&](size_t i) { return names[NameId{begin + static_cast<uint32_t>(i)}]; },
          1);
    for (uint32_t id = begin; id < end; id++) {
      auto add_hits = [&](const auto &table, Guid guid) {
        for (auto [at, last] = table.equal_range(guid); at != last; ++at)
          hits.push_back({at->second, NameId{id}});
      };
      Name name = names[NameId{id}];
      if (!name.has_text())
        add_hits(by_hash, name.guid());
      else if (std::optional<NameId> spelling = spellings.find(name))
        hits.push_back({index_of(*spelling), NameId{id}});
      if (!guids.empty())
        add_hits(by_number, guids[id - begin]);
    }
  };
  return scan_names(names, spellings.size(), threads, scan);
}

/// A stem that may be the demangled name of some symbols.
struct SourceName {
  SourceName(uint32_t stem_position, StringRef stem)
      : position(stem_position), text(stem), bare(without_template_arguments(stem)),
        base(base_identifier_of(stem)),
        is_verbatim(!stem.contains("operator") && !stem.contains("std::")),
        scope(is_verbatim ? scope_identifier_of(bare, base) : ""),
        wants_every_instance(!stem.contains('<') || stem.contains(kElidedArguments)) {}

  uint32_t position;
  std::string_view text;
  std::string bare; ///< Without template arguments.
  std::string base;
  bool is_verbatim; ///< Whether its symbols contain `base` and `scope`.
  std::string scope;
  bool wants_every_instance;
};

/// Source names, by whether a text contains their base name.
class BaseNameIndex {
public:
  BaseNameIndex(std::span<const SourceName> names, bool verbatim) {
    std::map<std::string_view, std::vector<const SourceName *>> by_base;
    for (const SourceName &name : names)
      if (name.is_verbatim == verbatim)
        by_base[name.base].push_back(&name);
    std::vector<std::string_view> bases;
    for (auto &[base, sharing] : by_base) {
      bases.push_back(base);
      names_.push_back(std::move(sharing));
    }
    finder_ = SubstringFinder(std::move(bases));
  }

  bool empty() const { return names_.empty(); }

  /// Appends those whose base name and scope are in `text`.
  void find(std::string_view text, std::vector<const SourceName *> &found) const {
    std::vector<uint32_t> bases;
    finder_.find(text, bases);
    sort_unique(bases);
    for (uint32_t base : bases)
      for (const SourceName *name : names_[base])
        if (StringRef(text).contains(name->scope))
          found.push_back(name);
  }

private:
  std::vector<std::vector<const SourceName *>> names_; ///< By base name.
  SubstringFinder finder_;
};

/// By the id of each of `stems`, the symbols that it stands for, mangled or demangled, whatever
/// their suffixes.
std::vector<std::vector<NameId>> find_stems(const Names &names, const NameTable &stems,
                                            unsigned threads) {
  std::vector<SourceName> source_names;
  for (uint32_t i = 0; i < stems.size(); i++)
    if (std::string_view stem = stems[NameId{i}].text(); demangle(stem) == stem)
      source_names.emplace_back(i, stem);
  // Demangling every name would take ten times as long as reading the whole profile, so where it
  // can be, the base name is sought in the symbol first.
  BaseNameIndex in_symbol(source_names, /*verbatim=*/true);
  BaseNameIndex in_demangled(source_names, /*verbatim=*/false);

  auto scan = [&](uint32_t begin, uint32_t end, std::vector<Hit> &hits) {
    std::vector<const SourceName *> candidates;
    for (uint32_t id = begin; id < end; id++) {
      std::string_view symbol = names[NameId{id}].text();
      std::optional<NameId> own_stem =
          stems.find(canonical_name(symbol, SuffixPolicy::Selected, /*keep_unique_suffix=*/false));
      if (own_stem)
        hits.push_back({index_of(*own_stem), NameId{id}});

      candidates.clear();
      in_symbol.find(symbol, candidates);
      if (candidates.empty() && in_demangled.empty())
        continue;
      std::string demangled = demangle(symbol);
      in_demangled.find(demangled, candidates);
      std::string bare = candidates.empty() ? "" : without_template_arguments(demangled);
      for (const SourceName *name : candidates)
        if (NameId{name->position} != own_stem &&
            (spells(demangled, name->text) ||
             (name->wants_every_instance && spells(bare, name->bare))))
          hits.push_back({name->position, NameId{id}});
    }
  };
  return scan_names(names, stems.size(), threads, scan);
}

/// All queries share one pass over the names for symbols, and then one for stems.
class BatchSearch {
public:
  BatchSearch(const Names &names, std::span<const std::string> queries, unsigned threads)
      : names_(names) {
    for (const std::string &query : queries) {
      spellings_.intern(query);
      TypedName typed = split_suffix(query);
      for (std::string_view suffix : suffixes_to_try(typed.suffix))
        spellings_.intern(std::string(typed.stem).append(suffix));
    }
    by_spelling_ = find_symbols_or_guids(names, spellings_, threads);

    for (const std::string &query : queries)
      if (std::string_view stem = split_suffix(query).stem; !stem.empty() && !find_exact(query))
        stems_.intern(stem);
    if (stems_.size() != 0)
      by_stem_ = find_stems(names, stems_, threads);
  }

  /// `query` is one of those that were given.
  std::vector<NameId> find(const std::string &query) {
    if (std::optional<NameId> exact = find_exact(query))
      return {*exact};
    TypedName typed = split_suffix(query);
    for (std::string_view suffix : suffixes_to_try(typed.suffix)) {
      if (std::optional<NameId> exact = find_exact(std::string(typed.stem).append(suffix)))
        return {*exact};
      if (std::vector<NameId> found = find_by_stem(typed.stem, suffix); !found.empty())
        return found;
    }
    return {};
  }

private:
  // As in a compiler, a suffix that the profile does not keep is cut. Among names that do keep
  // `.__uniq.`, one without it is another function.
  std::vector<std::string_view> suffixes_to_try(std::string_view typed_suffix) {
    std::vector<std::string_view> suffixes =
        spellings_of(typed_suffix, SuffixPolicy::Selected, /*keep_unique_suffix=*/true);
    if (!has_unique_suffix(suffixes.back()))
      return suffixes;
    if (!keeps_unique_suffixes_)
      keeps_unique_suffixes_ = has_unique_suffixes(names_);
    if (!*keeps_unique_suffixes_)
      suffixes.push_back(
          canonical_name(suffixes.back(), SuffixPolicy::Selected, /*keep_unique_suffix=*/false));
    return suffixes;
  }

  std::optional<NameId> find_exact(const std::string &spelling) const {
    std::optional<NameId> sought = spellings_.find(spelling);
    if (!sought || by_spelling_[index_of(*sought)].empty())
      return std::nullopt;
    return by_spelling_[index_of(*sought)].front();
  }

  std::vector<NameId> find_by_stem(std::string_view stem, std::string_view suffix) const {
    std::vector<NameId> found;
    if (std::optional<NameId> sought = stems_.find(stem))
      std::ranges::copy_if(by_stem_[index_of(*sought)], std::back_inserter(found),
                           [&](NameId id) { return names_[id].text().ends_with(suffix); });
    std::ranges::sort(
        found, [&](NameId a, NameId b) { return std::is_lt(compare_names(names_[a], names_[b])); });
    return found;
  }

  const Names &names_;
  std::optional<bool> keeps_unique_suffixes_; ///< Worked out when it is first needed.
  NameTable spellings_;
  std::vector<std::vector<NameId>> by_spelling_;
  NameTable stems_;
  std::vector<std::vector<NameId>> by_stem_;
};

} // namespace

std::vector<std::vector<NameId>>
search_names(const Names &names, std::span<const std::string> queries, unsigned threads) {
  BatchSearch search(names, queries, threads);
  std::vector<std::vector<NameId>> found;
  found.reserve(queries.size());
  for (const std::string &query : queries)
    found.push_back(search.find(query));
  return found;
}

std::vector<NameId> search_names(const Names &names, std::string_view query) {
  std::array<std::string, 1> queries = {std::string(query)};
  return std::move(search_names(names, queries).front());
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
