// Lists the calls of the new program that the old profile has no count for, with an estimate each.
//
//     old f:  1: 100  2: 100 check()        new f:  1: ...  2: prepare()  3: ...
//
// The call of `prepare` is new, but its block has the count 100. If `prepare` itself has no
// samples, its own calls are known only in proportion to its entries.
#pragma once

#include "matcher/result/decisions.h"

#include <vector>

namespace sprof::matcher {

struct UncountedCall {
  NewId callee;
  /// How often it runs. It is infinite if the caller's control flow is not known.
  double count = 0;
  /// Its block has a count, or runs as often as one that has. Otherwise `count` is a guess.
  bool is_sure = false;
};

/// Those in functions that were edited. Needs the successors with their placements.
std::vector<UncountedCall> list_added_calls(const SearchState &state, const Decisions &decisions);

/// All the calls of a function without samples, for one entry.
std::vector<UncountedCall> list_calls_per_entry(NewId caller, const NewGraph &graph);

} // namespace sprof::matcher
