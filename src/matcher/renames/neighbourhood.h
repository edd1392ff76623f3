// An old function's callers and callees, translated to the new side.
//
// If `main` called `bake`, and `bake` called `mix`, then bake's successor should be called by the
// new `main` and call the new `mix`. This is gathered once for an old function, and then compared
// with each of its candidates.
#pragma once

#include "matcher/renames/search_state.h"

#include <vector>

namespace sprof::matcher {

/// The votes of all callers for one new function.
struct SummedVote {
  NewId new_id;
  /// From 0 to 1.
  float strength = 0;
  /// How often the calls ran.
  uint64_t count = 0;
  /// The surest among them.
  CallKind kind = CallKind::Indirect;
};

/// All the lists are sorted.
struct Neighbourhood {
  OldId old_id;
  std::vector<SummedVote> votes = {};
  /// The successors of its callers, if they have a body.
  std::vector<NewId> callers = {};
  /// Those of them that have lost a direct call to it.
  std::vector<NewId> callers_with_lost_call = {};
  /// Whether a caller that has lost a call has itself been edited or renamed.
  bool caller_changed = false;
  /// The successors of its callees, and the base names of the callees that have none. Calls to
  /// itself are left out.
  std::vector<NewId> callees = {};
  std::vector<Word> unpaired_callees = {};
};

Neighbourhood neighbourhood_of(OldId id, const SearchState &state);

} // namespace sprof::matcher
