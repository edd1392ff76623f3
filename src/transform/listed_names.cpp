// Looks up a list of names in hash tables. search_names() reads every name for each query, so it is
// kept for the entries that cannot be symbols.
#include "names/spellings.h"
#include "sprof/edit.h"
#include "sprof/search.h"

#include <optional>
#include <string_view>
#include <unordered_map>

namespace sprof {
namespace {

std::string_view without_suffixes(std::string_view symbol) {
  return canonical_name(symbol, SuffixPolicy::Selected, /*keep_unique_suffix=*/false);
}

bool is_demangled(std::string_view entry) {
  return entry.find("::") != std::string_view::npos || entry.find('(') != std::string_view::npos;
}

/// Finds what search_names() would, but for a source name that could be a symbol.
class EntryFinder {
public:
  explicit EntryFinder(const NameTable &names) : names_(names) {
    for (uint32_t id = 0; id < names.size(); id++)
      if (Name name = names[NameId{id}]; has_unique_suffix(name))
        statics_[without_suffixes(name.text())].push_back(NameId{id});
  }

  std::vector<NameId> find(std::string_view entry) const {
    if (std::optional<Guid> guid = parse_guid(entry))
      if (std::optional<NameId> id = names_.find(*guid))
        return {*id};
    for (std::string_view spelling :
         spellings_of(entry, SuffixPolicy::Selected, !statics_.empty())) {
      if (std::optional<NameId> id = names_.find(spelling))
        return {*id};
      if (auto found = statics_.find(spelling); found != statics_.end())
        return found->second;
    }
    return is_demangled(entry) ? search_names(names_, entry) : std::vector<NameId>();
  }

private:
  const NameTable &names_;
  /// The names with a `.__uniq.` suffix, by what comes before that.
  std::unordered_map<std::string_view, std::vector<NameId>> statics_;
};

} // namespace

Result<ListedNames> find_listed(const Source &source, std::span<const std::string> entries,
                                unsigned threads) {
  SPROF_CHECK(source.prepare(threads));
  NameTable table;
  std::vector<NameId> in_table = table.intern_all(source.names());
  EntryFinder finder(table);
  std::vector<bool> is_listed(table.size());
  ListedNames listed;
  for (const std::string &entry : entries) {
    std::vector<NameId> ids = finder.find(entry);
    if (ids.empty())
      listed.absent.push_back(entry);
    for (NameId id : ids)
      is_listed[index_of(id)] = true;
  }
  for (uint32_t id = 0; id < in_table.size(); id++)
    if (is_listed[index_of(in_table[id])])
      listed.found.push_back(NameId{id});
  return listed;
}

} // namespace sprof
