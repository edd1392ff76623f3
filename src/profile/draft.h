// The inside of a FunctionBuilder.
#pragma once

#include "profile/access.h"
#include "sprof/builder.h"
#include "support/containers/buffer.h"

#include <utility>

namespace sprof {

/// What a node's lines and targets are sorted by.
inline uint64_t sort_key(const Line &line) { return line.location.key(); }
inline std::pair<uint64_t, NameId> sort_key(const Target &target) {
  return {target.location.key(), target.name};
}

} // namespace sprof

namespace sprof::detail {

/// The arrays of one function.
struct FunctionArrays {
  Buffer<NodeData> nodes;
  Buffer<uint32_t> parents; ///< By node. The root is its own parent.
  Buffer<NodeExtra> extras; ///< For the first nodes only, until finished.
  Buffer<Line> lines;
  Buffer<Target> targets;
  Buffer<Target> vtables;

  void clear();

  /// Appends a node, which owns the lines, targets and vtables that are appended next.
  uint32_t push_node(uint32_t parent, Location site, NameId name, uint64_t total) {
    auto index = static_cast<uint32_t>(nodes.size());
    nodes.push_back({total, site, name, index + 1, static_cast<uint32_t>(lines.size()),
                     static_cast<uint32_t>(targets.size())});
    parents.push_back(parent);
    return index;
  }

  /// Adds empty extras up to `node`, if it has none yet.
  NodeExtra &extra(uint32_t node) {
    while (extras.size() <= node)
      extras.push_back({0, 0, static_cast<uint32_t>(vtables.size())});
    return extras[node];
  }

  NodeExtra &last_extra() { return extra(static_cast<uint32_t>(nodes.size() - 1)); }
};

/// A function being built. Everything is appended; as long as it arrives in the model's order the
/// arrays are the finished function, and otherwise finish() sorts and sums them. Decoders fill the
/// arrays directly and keep `sorted` right.
struct Draft : FunctionArrays {
  /// Set in a `parents` entry: the node is not an inlinee of that node but more of its body.
  static constexpr uint32_t kContinues = uint32_t{1} << 31;

  uint64_t head = 0;
  Buffer<Frame> callers;
  /// Whether all that was appended is in the model's order, with no repeats.
  bool sorted = true;
  /// Keeps inlinees apart that differ only in their checksum, as versions.h describes.
  bool keep_versions = false;
  /// Set when a sum stops at 2^64-1; never cleared here.
  bool saturated = false;

  /// A node whose inlinees a decoder is still reading.
  struct OpenNode {
    uint32_t node;
    uint32_t awaited;
    uint32_t inlinee_depth;
    /// What the next inlinee must reach to be in order.
    uint32_t least_name;
    uint64_t least_site;
  };
  /// A decoder's stack, kept here for its memory.
  Buffer<OpenNode> open_nodes;

  /// saturating_add(), which also sets `saturated`.
  uint64_t sum(uint64_t a, uint64_t b) {
    saturated |= a + b < a;
    return saturating_add(a, b);
  }

  /// Makes the last node one whose body is part of `node`'s.
  void continue_node(uint32_t node) {
    if (node + 1 != nodes.size() && parents.back() != (node | kContinues)) {
      push_node(node | kContinues, {}, {}, 0);
      sorted = false;
    }
  }

  /// Sorts the targets from `first` on, which lie at one location or are in location order.
  void sort_targets(Buffer<Target> &array, size_t first);

  /// Appends to the last node, whose own entries in `array` start at `node_first`.
  void append_targets(Buffer<Target> &array, size_t node_first, std::span<const Target> from,
                      const NameMapper &rename);
  /// See FunctionBuilder::add_body() and add_tree().
  void append_body(uint32_t node, Node from, const NameMapper &rename);
  void append_tree(uint32_t node, Node from, const NameMapper &rename);

  Function finish();

private:
  class Sorter;

  void link_copied_nodes(uint32_t root, uint32_t first);
  void rename_copied_targets(uint32_t first, const NameMapper &rename);
  void set_subtree_ends();

  FunctionData view_ = {};
  // The Sorter's working memory, kept here for reuse.
  FunctionArrays spare_;
  Buffer<uint32_t> first_child_;
  Buffer<uint32_t> next_sibling_;
  Buffer<uint32_t> groups_;
};

} // namespace sprof::detail
