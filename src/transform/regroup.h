// What the transforms that change keys share: they load a profile, decide which of its parts make
// up each new function, and build those functions in parallel.
#pragma once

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

/// Builds one function of a result and returns it, finished.
using BuildFunction = std::function<Function(size_t index, FunctionBuilder &, Summer &)>;

/// Adds `count` functions to `result`, in index order.
Result<void> build_functions(Profile &result, size_t count, const TransformOptions &options,
                             const BuildFunction &build, const NameMapper &rename = {});

/// A function, and the key that its samples go to.
struct Part {
  Function function;
  NameId name;
  std::span<const Frame> callers;
  bool keeps_attributes = true;
};

/// Adds to `result` the sum of the parts of each key. The keys already use the ids of `result`.
Result<void> add_parts(Profile &result, std::vector<Part> parts, const TransformOptions &options,
                       const NameMapper &rename = {});

/// An empty profile with the symbol list of `loaded` and its names, which are moved. The functions
/// of `loaded` stay readable.
Result<Profile> successor_of(Profile &loaded, const Traits &traits);

} // namespace sprof
