// Looks up a list of names in a hash table. search_names() reads every name for each query, so it
// is kept for the entries that cannot be symbols.
#include "sprof/edit.h"
#include "sprof/search.h"

#include <optional>
#include <string_view>

namespace sprof {
namespace {

std::optional<NameId> find_symbol(const NameTable &table, std::string_view entry) {
  for (std::string_view spelling :
       spellings_of(entry, SuffixPolicy::Selected, /*keep_unique_suffix=*/true))
    if (std::optional<NameId> id = table.find(spelling))
      return id;
  if (std::optional<Guid> guid = parse_guid(entry))
    return table.find(*guid);
  return table.find(canonical_name(entry, SuffixPolicy::Selected, /*keep_unique_suffix=*/false));
}

bool is_demangled(std::string_view entry) {
  return entry.find("::") != std::string_view::npos || entry.find('(') != std::string_view::npos;
}

} // namespace

Result<ListedNames> find_listed(const Source &source, std::span<const std::string> entries,
                                unsigned threads) {
  SPROF_CHECK(source.prepare(threads));
  NameTable table;
  std::vector<NameId> in_table = table.intern_all(source.names());
  std::vector<bool> is_listed(table.size());
  ListedNames listed;
  for (const std::string &entry : entries) {
    std::vector<NameId> ids;
    if (std::optional<NameId> symbol = find_symbol(table, entry))
      ids = {*symbol};
    else if (is_demangled(entry))
      ids = search_names(table, entry);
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
