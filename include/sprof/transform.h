// Operations that make one profile from another. Those that change keys return a Profile. The rest
// return a View, which edits each function as it is read, so that a file can pass through them to
// a writer without being held in memory. Each applies to all the versions of a function, and those
// that choose functions by their totals add up the totals of all versions. Descriptions stay with
// their nodes.
#pragma once

#include "sprof/export.h"
#include "sprof/merge.h"
#include "sprof/profile.h"
#include "sprof/renames.h"
#include "sprof/writer.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sprof {

struct TransformOptions {
  unsigned threads = 1;
  /// Where nodes are summed and their checksums differ, the versions stay apart, as in a Merger.
  /// This hears of each version in the result that compilers will not see, one call at a time.
  std::function<void(const ChecksumClash &)> on_clash = {};
  /// For nest().
  Limits limits = {};
};

/// One record for each function. In a context-sensitive profile that is the sum of its contexts.
/// In any other, each inlined copy is added to its function's own record and leaves a call behind,
/// and heads become head estimates.
SPROF_EXPORT Result<Profile> flatten(const Source &source, const TransformOptions &options = {});

/// Makes each context an inlinee of its caller's context, or part of a top-level record if the
/// caller's is not stored. With `merged_base_profiles`, inlined contexts are added to top-level
/// records too, and marked kAlsoInBaseProfile. That repeats a context at each depth, which
/// Limits::max_nested_items bounds. A profile without contexts is copied.
SPROF_EXPORT Result<Profile> nest(const Source &source, bool merged_base_profiles = false,
                                  const TransformOptions &options = {});

/// Changes names in keys, inlinees, targets, vtables and the symbol list, and nothing else. All
/// pairs apply at once, so two names can swap; functions that get one name are summed. In an MD5
/// profile a name may be spelled as its GUID. An old name with several new ones gets the first.
SPROF_EXPORT Result<Profile> rename(const Source &source, std::span<const NamePair> renames,
                                    const TransformOptions &options = {});

/// What to do with contexts whose total is below `threshold`.
struct ColdContexts {
  uint64_t threshold = 0;
  /// Cuts them to their last `frames` frames, and sums those that become equal.
  bool merge = false;
  uint32_t frames = 1;
  /// Drops them; with `merge`, only those that are still cold afterwards.
  bool trim = false;
};

/// In a profile without contexts, `trim` drops cold functions.
SPROF_EXPORT Result<Profile> reduce_cold_contexts(const Source &source, const ColdContexts &cold,
                                                  const TransformOptions &options = {});

/// Reads from the source that it was made from, which must outlive it. A Reader or a Profile
/// may be moved meanwhile; a Source of your own must stay in place. It uses that source's name ids.
using View = std::unique_ptr<Source>;

/// Just these functions, which must be distinct, in this order.
SPROF_EXPORT View select_functions(const Source &source, std::vector<FunctionIndex> functions);

/// POSIX extended regular expressions, sought anywhere in a key as key_text() spells it. A whole
/// name also matches its GUID. An empty one does not apply.
struct KeyFilter {
  std::string keep = {};
  std::string drop = {};
  /// Alternatives to `keep` and `drop`.
  std::vector<std::string> also_keep = {};
  std::vector<std::string> also_drop = {};
};

/// The functions that match some pattern to keep, if there is one, and no pattern to drop.
SPROF_EXPORT Result<View> filter_functions(const Source &source, const KeyFilter &filter,
                                           unsigned threads = 1);

/// The fewest functions whose totals make up `share`, from 0 to 1, of all totals. A share of 1
/// keeps every function that has any count above 0, even if its total is 0.
SPROF_EXPORT Result<View> keep_hottest(const Source &source, double share, unsigned threads = 1);

/// Drops the coldest functions until the profile takes at most `max_bytes` when written with
/// `options`. Fails if none would be left. With WriteOptions::keep_summary, the view has the stored
/// summary of `source`. It takes LLVM's steps, except for a compressed file with an index. That
/// ends within 3% or one function of the limit, and the view holds its compressed sections for the
/// write.
SPROF_EXPORT Result<View> limit_size(const Source &source, uint64_t max_bytes,
                                     const WriteOptions &options);

/// Without the records, contexts and inlined copies of these functions, each with all that was
/// inlined into it. The totals above a copy fall by its total. Call targets stay, and so do the
/// contexts of other functions that these called. The ids index `source.names()`.
SPROF_EXPORT Result<View> remove_functions(const Source &source, std::span<const NameId> names,
                                           unsigned threads = 1);

/// Keeps the `max_targets` hottest targets of each call. Line counts and totals stay.
SPROF_EXPORT View cap_targets(const Source &source, uint32_t max_targets);

/// What compilers see: only the heaviest version of each node.
SPROF_EXPORT View heaviest_versions(const Source &source);

/// The same functions with no descriptions. A described line profile becomes what compilers see,
/// with no checksums and so no hidden versions. WriteOptions::descriptions does the same, and
/// reports those as a loss.
SPROF_EXPORT View without_descriptions(const Source &source);

/// The same functions under other traits, such as `partial`.
SPROF_EXPORT View with_traits(const Source &source, const Traits &traits);

/// The same functions with another symbol list. Its names may repeat, and must outlive the view.
SPROF_EXPORT View with_symbols(const Source &source, std::vector<Name> symbols);

/// Gives each name that is only a GUID its text, if `known` has it. `known` must outlive the view.
SPROF_EXPORT Result<View> with_names(const Source &source, const NameTable &known,
                                     unsigned threads = 1);

/// A name, or a context such as "main:3 @ parse:1.2 @ next".
SPROF_EXPORT std::string key_text(const Names &names, NameId name, std::span<const Frame> callers);

/// Such as "3" and "1.2".
SPROF_EXPORT std::string location_text(Location location);

} // namespace sprof
