// Decides the fate of the old functions that the search did not pair.
//
// Some pieces, such as `f.cold.1`, cannot join their parent as those of graph/derived_names.h do.
// They share its fate: if `f` is now `g`, then `f.cold.1` is `g.cold.1`. Any other function is
// gone, unless it may live in code that is not described.
#pragma once

#include "matcher/result/decisions.h"

#include <span>

namespace sprof::matcher {

/// Sets the fates of `unpaired`, and adds the pieces among them that are renamed.
void decide_unpaired(const SearchState &state, std::span<const OldId> unpaired,
                     Decisions &decisions);

} // namespace sprof::matcher
