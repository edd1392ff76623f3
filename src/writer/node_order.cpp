#include "writer/node_order.h"

#include "profile/access.h"

#include <numeric>

namespace sprof {

NodeOrder::NodeOrder(const Plan &plan, Function function)
    : nodes_(data_of(function).nodes), indexes_(function.node_count()),
      links_(function.node_count() + 1) {
  const uint32_t end = function.node_count();
  std::ranges::fill(links_, Link{});
  for (uint32_t node = end - 1; node != 0; node--) {
    Link &next = links_[nodes_[node].subtree_end];
    links_[node].subtrees_to_end = next.subtrees_to_end + 1;
    // Of the subtrees that end at one node, the outermost comes last here, and is its sibling.
    next.earlier_sibling = node;
  }

  // Inlinees at one site are stored by name id, which is often the order of the names too.
  bool is_in_order = true;
  for (uint32_t node = 1; node < end; node++) {
    uint32_t sibling = links_[node].earlier_sibling;
    if (nodes_[sibling].site == nodes_[node].site && sibling != 0) [[unlikely]]
      is_in_order &= plan.rank(nodes_[sibling].name) <= plan.rank(nodes_[node].name);
  }
  if (is_in_order) {
    std::iota(indexes_.begin(), indexes_.end(), 0);
  } else {
    indexes_.clear();
    list_subtree(plan, function.root());
  }
}

void NodeOrder::list_subtree(const Plan &plan, Node node) {
  indexes_.push_back(node.index());
  plan.for_each_inlinee(node, [&](Node inlinee) { list_subtree(plan, inlinee); });
}

} // namespace sprof
