#pragma once

#include "sprof/names.h"

#include <compare>
#include <cstdint>

namespace sprof {

struct NamedCount {
  NameId name = {};
  uint64_t count = 0;
};

/// The order in which edits keep things. Ties go by name, so the result does not depend on the ids.
inline bool is_hotter(const Names &names, NamedCount a, NamedCount b) {
  return a.count != b.count ? a.count > b.count
                            : std::is_lt(compare_names(names[a.name], names[b.name]));
}

} // namespace sprof
