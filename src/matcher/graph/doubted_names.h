// Finds the names that may have passed from one function to another, and opens them to the search.
//
//     old:  $_0 sorts   $_1 prints                    A lambda was inserted. Both old names exist,
//     new:  $_0 checks  $_1 sorts   $_2 prints        but neither is the function that it was.
//
// A name is doubted if its old body does not fit its namesake and does fit another function. A
// family of numbered names (names/numbered_names.h) is also doubted if an edited caller calls a
// member that it did not call before. Doubt spreads along calls to other families, because
// `sort<$_0>` is renumbered with `$_0` although its body fits as well as ever.
#pragma once

#include "matcher/graph/ids.h"

#include <map>
#include <optional>
#include <span>
#include <vector>

namespace sprof::matcher {

struct Graphs;

struct DoubtedNames {
  /// Each doubted old function, with its family if it has one.
  std::map<OldId, std::optional<uint64_t>> old_functions;
  /// The new members of those families, sorted.
  std::map<uint64_t, std::vector<NewId>> families;
  /// The namesakes of the doubted functions, sorted.
  std::vector<NewId> namesakes;

  bool has(OldId id) const { return old_functions.contains(id); }
  /// The new functions whose names differ from that of `id` only in their numbers. Sorted.
  std::span<const NewId> family_of(OldId id) const;
};

/// Fills `graphs.doubted`, and makes those functions and their namesakes renamable.
void doubt_names(unsigned threads, Graphs &graphs);

} // namespace sprof::matcher
