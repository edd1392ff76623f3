#include "sprof/edit.h"
#include "sprof/search.h"

#include <vector>

namespace sprof {

Result<ListedNames> find_listed(const Source &source, std::span<const std::string> entries,
                                unsigned threads) {
  SPROF_CHECK(source.prepare(threads));
  const Names &names = source.names();
  std::vector<std::vector<NameId>> by_entry = search_names(names, entries, threads);
  ListedNames listed;
  NameTable found;
  for (size_t i = 0; i < entries.size(); i++) {
    if (by_entry[i].empty())
      listed.absent.push_back(entries[i]);
    for (NameId id : by_entry[i])
      found.intern(names[id]);
  }
  // A file's table may have a name twice, and a search gives only the first.
  for (uint32_t id = 0; id < names.size(); id++)
    if (found.find(names[NameId{id}]))
      listed.found.push_back(NameId{id});
  return listed;
}

} // namespace sprof
