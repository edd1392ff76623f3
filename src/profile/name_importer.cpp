#include "profile/name_importer.h"

#include "profile/stored_function.h"
#include "profile/versions.h"

#include <algorithm>

namespace sprof {

void NameImporter::import_in_order(std::span<OwnedFunction> functions) {
  for (OwnedFunction &function : functions)
    function.renumber_names([&](NameId id) { return NameId{position_of(id)}; });

  std::vector<std::pair<NameId, uint32_t>> in_order(ids_.size());
  for (uint32_t position = 0; position < ids_.size(); position++)
    in_order[position] = {ids_[position].first, position};
  std::ranges::sort(in_order);
  std::vector<NameId> ranks(ids_.size());
  for (uint32_t rank = 0; auto [id, position] : in_order) {
    ids_[position].second = to_.intern(from_[id]);
    ranks[position] = NameId{rank++};
  }
  for (OwnedFunction &function : functions)
    function.renumber_names([&](NameId position) { return ranks[index_of(position)]; });

  // Each rank is the name's new id, unless `from_` has some name twice.
  if (to_.size() == ids_.size())
    return;
  VersionedBuilder builder;
  for (OwnedFunction &function : functions) {
    builder.start_copy(*function,
                       [&](NameId rank) { return ids_[in_order[index_of(rank)].second].second; });
    function.assign(builder.finish());
  }
}

} // namespace sprof
