// The shape of a tree cannot be predicted, so a writer that recursed would mispredict a branch at
// most nodes. It loops over this list instead.
#pragma once

#include "support/containers/buffer.h"
#include "writer/plan.h"

#include <cstdint>
#include <span>

namespace sprof {

/// A function's nodes as files list them: parents first, and inlinees as in
/// Plan::for_each_inlinee().
class NodeOrder {
public:
  NodeOrder(const Plan &plan, Function function);

  std::span<const uint32_t> indexes() const { return indexes_; }

  /// The direct inlinees of the node with this index.
  uint32_t inlinee_count(uint32_t node) const {
    return links_[node + 1].subtrees_to_end - links_[nodes_[node].subtree_end].subtrees_to_end;
  }

private:
  struct Link {
    /// How many steps over a whole subtree lead from the node to the end. From a node's first
    /// inlinee, those steps visit each of its inlinees and then the end of its own subtree.
    uint32_t subtrees_to_end = 0;
    uint32_t earlier_sibling = 0; ///< The one just before the node, or 0.
  };

  void list_subtree(const Plan &plan, Node node);

  const detail::NodeData *nodes_;
  Buffer<uint32_t> indexes_;
  Buffer<Link> links_; ///< By node, and one for the end.
};

} // namespace sprof
