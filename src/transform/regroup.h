// What the transforms that change keys share: they load a profile, decide which of its parts make
// up each new function, and build those functions in parallel.
#pragma once

#include "profile/stored_function.h"
#include "sprof/transform.h"

#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace sprof {

/// Adds the lines, targets, vtables and checksum of `from`, but not its total or attributes.
void add_counts(FunctionBuilder &builder, NodeId node, Node from, const NameMapper &rename = {});

/// One thread's tools for building functions that are sums of others.
class Summer {
public:
  /// `names` are those of the result, and `rename` leads to them.
  Summer(const Names &names, bool probe_based, NameMapper rename)
      : names_(&names), probe_based_(probe_based), rename_(std::move(rename)) {}

  /// Leaves in `versions`, all of the function `name`, only those whose checksum has the largest
  /// sum of totals or is 0.
  void drop_clashing(NameId name, std::vector<Node> &versions);
  /// Adds the sum of `versions` and their inlinees to `node`, but not their own attributes. The
  /// versions must not clash.
  void add_sum(FunctionBuilder &builder, NodeId node, std::span<const Node> versions);

  std::vector<ChecksumClash> take_clashes() { return std::exchange(clashes_, {}); }

private:
  NameId renamed(NameId name) const { return rename_ ? rename_(name) : name; }
  void add_checked_inlinees(FunctionBuilder &builder, NodeId node, std::span<const Node> versions);

  const Names *names_;
  bool probe_based_;
  NameMapper rename_;
  std::vector<ChecksumClash> clashes_;
};

/// A profile taken apart: everything but the functions, and functions that use its name ids.
struct Pieces {
  Profile shell;
  std::vector<OwnedFunction> functions = {};

  Profile assemble() && {
    shell.adopt(functions);
    return std::move(shell);
  }
};

/// Copies the functions of `source`, which must be prepared, with `ids[id]` for each name id.
Result<std::vector<OwnedFunction>> copy_functions(const Source &source, std::span<const NameId> ids,
                                                  unsigned threads);

Result<Pieces> take_apart(const Source &source, unsigned threads);

/// Builds one function of a result and returns it, finished.
using BuildFunction = std::function<OwnedFunction(size_t index, FunctionBuilder &, Summer &)>;

/// Builds `count` functions for `shell`. Clashes are reported in index order.
std::vector<OwnedFunction> build_functions(const Profile &shell, size_t count,
                                           const TransformOptions &options,
                                           const BuildFunction &build,
                                           const NameMapper &rename = {});

/// The key that a function's samples go to.
struct Destination {
  NameId name;
  std::span<const Frame> callers;
  bool keeps_attributes = true;
};

/// Replaces the functions by one sum for each key. `destinations` has one for each function, and
/// its keys are already renamed.
void regroup(Pieces &pieces, std::span<const Destination> destinations,
             const TransformOptions &options, const NameMapper &rename = {});

} // namespace sprof
