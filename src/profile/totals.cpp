#include "profile/totals.h"

#include "profile/access.h"
#include "profile/counts.h"
#include "support/containers/buffer.h"

namespace sprof {

// That holds if each total is the sum of all the lines of the node's subtree. Those are neighbours,
// so the test needs no loop over a node's lines or inlinees, whose ends could not be predicted.
bool totals_are_sums(Function function) {
  std::span<const Line> lines = function.all_lines();
  Buffer<Wide> sums_before(lines.size() + 1);
  Wide sum = sums_before[0] = 0;
  for (size_t i = 0; i < lines.size(); i++)
    sums_before[i + 1] = sum += lines[i].count;

  const detail::NodeData *nodes = data_of(function).nodes;
  return std::all_of(nodes, nodes + function.node_count(), [&](const detail::NodeData &node) {
    return node.total == saturated(sums_before[nodes[node.subtree_end].first_line] -
                                   sums_before[node.first_line]);
  });
}

} // namespace sprof
