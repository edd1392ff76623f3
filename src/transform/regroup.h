// What the transforms that change keys share: they load a profile, decide which of its parts make
// up each new function, and build those functions in parallel. All their sums keep versions apart,
// as profile/versions.h describes, until the profile is assembled.
#pragma once

#include "profile/versions.h"
#include "sprof/transform.h"

#include <functional>
#include <span>
#include <vector>

namespace sprof {

/// A profile whose functions are not in it yet, so that they can be replaced or repeat a key.
struct LooseProfile {
  /// The traits, names and symbols, and no function.
  Profile profile;
  /// They use the name ids of `profile`.
  std::vector<OwnedFunction> functions = {};
};

/// Copies `source`.
Result<LooseProfile> take_apart(const Source &source, unsigned threads);

/// Puts the functions into the profile, and tells `options.on_clash` of the hidden versions.
Profile assemble(LooseProfile loose, const TransformOptions &options);

/// Copies the functions of `source`, which must be prepared, with `ids[id]` for each name id. A key
/// is repeated for each further version.
Result<std::vector<OwnedFunction>> copy_functions(const Source &source, std::span<const NameId> ids,
                                                  unsigned threads);

/// Builds one function of a result, and appends each of its versions to `out`.
using BuildFunction =
    std::function<void(size_t index, VersionedBuilder &builder, std::vector<OwnedFunction> &out)>;

/// Calls `build` for the indexes below `count`, and returns all that it made in index order.
std::vector<OwnedFunction> build_functions(size_t count, unsigned threads,
                                           const BuildFunction &build);

/// The key that a function's samples go to.
struct NewKey {
  NameId name;
  std::span<const Frame> callers;
  /// Whether the attributes of the function's root go with its samples.
  bool keeps_attributes = true;
};

/// Replaces `functions` by their sums under `new_keys`, which has an entry for each. `rename`
/// applies to the names inside the functions; those of the keys are final.
void regroup(std::vector<OwnedFunction> &functions, std::span<const NewKey> new_keys,
             unsigned threads, const NameMapper &rename = {});

/// Adds the lines, targets, vtables and checksum of `from`, but not its total or attributes.
void add_counts(FunctionBuilder &builder, NodeId node, Node from, const NameMapper &rename = {});

/// Adds to `node` a call that stands for `inlinee`, and returns its count.
uint64_t add_call_for(FunctionBuilder &builder, NodeId node, Node inlinee);

/// The total of the parent of `inlinee`, once `part` has taken the place of the inlinee's total.
uint64_t with_new_part(uint64_t total, Node inlinee, uint64_t part);

} // namespace sprof
