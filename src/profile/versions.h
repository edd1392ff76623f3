// Adding up functions whose checksums may differ.
//
// A probe's index means something only in the control-flow graph that the checksum stands for, so
// counts with different checksums must never be summed. Nodes that have one name and place but
// different checksums are called versions. Which version is heaviest is known only once all parts
// are in, so every sum takes two steps:
//
//   1. Sum with the versions kept apart. Versions of an inlinee are siblings in one function, and
//      versions of a top-level function are separate functions with one key.
//   2. Choose the heaviest version of each node. A version with no checksum joins the one chosen,
//      and so does the heaviest of another kind of checksum (see line_checksum.h).
//
//   parts     f#7:100   f#9:60   f#9:70        (name#checksum:total)
//   step 1    f#7:100   f#9:130
//   step 2              f#9:130                f#7 is hidden, and a ChecksumClash says so
//
// Code that sums does only step 1, and gives the result to adopt_functions(). The Profile keeps
// that result, and so does a file, so a sum of sums is the sum of all the parts. Step 2 only
// derives the function that compilers see.
#pragma once

#include "profile/draft.h"
#include "profile/stored_function.h"
#include "support/containers/runs.h"

#include <algorithm>
#include <functional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace sprof {

// Step 1.

/// A builder that keeps the versions of each inlinee apart. The root has only one checksum, so
/// parts that are added to it must come from one call of for_each_checksum().
class VersionedBuilder : public FunctionBuilder {
public:
  VersionedBuilder() { draft_of(*this).keep_versions = true; }
};

/// Calls `visit(span)` with each group of `parts` that may be summed at the top level, by rising
/// checksum. They are all the parts of one function, and may be reordered.
template <class Part, class ChecksumOf, class Visit>
void for_each_checksum(std::vector<Part> &parts, ChecksumOf checksum_of, Visit visit) {
  if (!std::ranges::is_sorted(parts, {}, checksum_of))
    std::ranges::sort(parts, {}, checksum_of);
  for_each_run(parts, checksum_of, visit);
}

/// Sums `parts`, which have one key, into one function for each version.
std::vector<OwnedFunction> sum_versions_apart(std::vector<OwnedFunction> parts,
                                              VersionedBuilder &builder);

/// Adds two functions with one key and checksum into `builder`, in one pass over both. It gives
/// what adding each to the builder would, but a builder cannot know that its input is two sorted
/// runs, and a merge of many files does little else.
Function sum_pair(Function a, Function b, VersionedBuilder &builder);

/// Copies of all the versions of one function.
Result<std::vector<OwnedFunction>> copy_versions(const Source &source, FunctionIndex index,
                                                 FunctionBuilder &scratch);

// Step 2.

/// Whether some inlinee of `function` has several versions.
bool has_inlinee_versions(Function function);

/// Whether `versions`, the result of step 1 for one key, leave anything to choose.
inline bool needs_choice(std::span<const OwnedFunction> versions) {
  return versions.size() > 1 || has_inlinee_versions(*versions[0]);
}

/// What the versions of an inlinee have in common.
inline std::pair<Location, NameId> call_of(Node inlinee) {
  return {inlinee.site(), inlinee.name()};
}

/// The largest weight is chosen: the largest total, or of equals the largest checksum. A version
/// with no checksum cannot be chosen over one that has one, since it joins either.
inline std::tuple<bool, uint64_t, uint64_t> weight_of(Node version) {
  return {version.checksum() != 0, version.total(), version.checksum()};
}

/// Makes one function of `versions`, the result of step 1 for one key, with the heaviest version of
/// each node. If `clashes` is given, each of the others is appended, with its name from `names`.
OwnedFunction choose_heaviest(std::span<const OwnedFunction> versions, const Names &names,
                              VersionedBuilder &builder,
                              std::vector<ChecksumClash> *clashes = nullptr);

/// `versions` without the hidden ones, at any depth, whose counts are all 0.
std::vector<OwnedFunction> without_faded(std::span<const OwnedFunction> versions,
                                         VersionedBuilder &builder);

/// Whether `tree` or anything inlined into it has a count above 0.
bool has_counts(Node tree);

} // namespace sprof
