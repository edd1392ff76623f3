// The edits that release pipelines make to a profile before they ship it. What transform.h says of
// views, versions and descriptions holds here too.
#pragma once

#include "sprof/export.h"
#include "sprof/fleet.h"
#include "sprof/transform.h"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sprof {

/// How much a profile holds, in all its versions. Compare two to see what an edit dropped.
struct Tally {
  uint64_t records = 0;
  uint64_t inlinees = 0;
  uint64_t targets = 0;
  /// The sum of the line counts, without the inlinees that are marked kAlsoInBaseProfile.
  uint64_t samples = 0;

  friend bool operator==(const Tally &, const Tally &) = default;
};

SPROF_EXPORT Result<Tally> tally(const Source &source, unsigned threads = 1);

/// The records of the `count` functions with the largest totals; of equals, those whose names sort
/// first. All the contexts of a function are weighed together, and count as one function.
SPROF_EXPORT Result<View> keep_hottest_functions(const Source &source, uint32_t count,
                                                 unsigned threads = 1);

/// The records and contexts of these functions, each with all that was inlined into it. The ids
/// index `source.names()`.
SPROF_EXPORT Result<View> keep_functions(const Source &source, std::span<const NameId> names,
                                         unsigned threads = 1);

struct ListedNames {
  std::vector<NameId> found;
  /// The entries that name nothing in the profile.
  std::vector<std::string> absent;
};

/// Looks up a long list, for keep_functions() or remove_functions(). An entry names what
/// search_names() finds for it.
SPROF_EXPORT Result<ListedNames>
find_listed(const Source &source, std::span<const std::string> entries, unsigned threads = 1);

/// Without the targets of indirect calls. Line counts, totals, inlinees and vtables stay.
///
/// Only a function's description says which of its calls are indirect. Without one, a call is taken
/// to be indirect if it has vtable counts or, over all copies of its function, several callees. One
/// that only ever reached one callee then stays; cap_targets() to 0 drops that too.
SPROF_EXPORT Result<View> drop_indirect_targets(const Source &source, unsigned threads = 1);

/// An empty member sets no limit.
struct InlineCaps {
  /// A function's own inlinees are at depth 1.
  std::optional<uint32_t> max_depth = {};
  /// At one call. Those with the largest totals stay; of equals, those whose names sort first.
  std::optional<uint32_t> max_inlinees = {};
};

/// No sample is lost. An inlined copy that passes a cap is added to its function's own record,
/// where the caps apply afresh, and leaves a call behind as in flatten(). A context is cut in the
/// same places, and loses the callers before the last cut.
SPROF_EXPORT Result<Profile> cap_inlining(const Source &source, const InlineCaps &caps,
                                          const TransformOptions &options = {});

/// Records with the same callers, lines, counts, targets and inlinees, whatever the inlinees'
/// names. Where a linker folds identical functions into one, a profile generator may credit each
/// sample to every one of the names, which gives such records.
struct FoldedCopies {
  /// In the order of their names, which `names` has.
  std::vector<FunctionIndex> records;
  std::vector<NameId> names;
  /// Of each record; above 0.
  uint64_t samples = 0;
};

/// The groups of at least `min_copies` records, which must be 2 or more, with the most samples
/// first. Functions with very few samples are also equal by chance.
SPROF_EXPORT Result<std::vector<FoldedCopies>>
find_folded_copies(const Source &source, uint32_t min_copies, unsigned threads = 1);

/// Without any record of `groups`, which were found in `source`: nothing says which copy ran.
SPROF_EXPORT Result<View> drop_folded_copies(const Source &source,
                                             std::span<const FoldedCopies> groups);

/// The same functions with a summary that is written as it is, so that an edit moves no hot or cold
/// threshold. Other views drop it, so make this one last; only limit_size() may follow. Extended
/// binary keeps it. So do raw binary and gcov 3, with WriteOptions::keep_summary.
SPROF_EXPORT View with_summary(const Source &source, Summary summary);

/// `weight` times the factor that brings an input with `samples` up to `longest`, both as in Tally.
/// An input with no samples keeps its weight.
SPROF_EXPORT Weight equalized_weight(Weight weight, uint64_t samples, uint64_t longest);

/// Scales each file up to the samples of the longest, so that in merge_files() the weights alone
/// decide what share each has. It reads them all, so a pipe is an error. With `options.on_invalid`,
/// a damaged file keeps its weight, and is left for merge_files() to report.
SPROF_EXPORT Result<std::vector<Input>> equalize_weights(std::span<const Input> files,
                                                         const FleetOptions &options = {});

} // namespace sprof
