#pragma once

#include "sprof/names.h"
#include "support/containers/id_table.h"
#include "support/hash.h"

#include <span>
#include <utility>
#include <vector>

namespace sprof {

class OwnedFunction;

/// Interns a few of one profile's names in another's table, each once however often it is
/// mentioned. It costs nothing for the names that are not asked for.
class NameImporter {
public:
  NameImporter(const Names &from, NameTable &to) : from_(from), to_(to) {}

  NameId operator()(NameId id) {
    size_t known = ids_.size();
    uint32_t at = position_of(id);
    if (at == known)
      ids_[at].second = to_.intern(from_[id]);
    return ids_[at].second;
  }

  /// Gives `functions` the other table's ids. Those keep their order, so that neither the functions
  /// nor the names of a file need sorting again. It must be the first call, on an empty table.
  void import_in_order(std::span<OwnedFunction> functions);

private:
  uint32_t position_of(NameId id) {
    uint32_t at = positions_.insert(hash_number(index_of(id)), static_cast<uint32_t>(ids_.size()),
                                    [&](uint32_t other) { return ids_[other].first == id; });
    if (at == ids_.size())
      ids_.emplace_back(id, NameId{});
    return at;
  }

  const Names &from_;
  NameTable &to_;
  std::vector<std::pair<NameId, NameId>> ids_; ///< In `from_`, and in `to_`.
  IdTable positions_;                          ///< In `ids_`, by the id in `from_`.
};

} // namespace sprof
