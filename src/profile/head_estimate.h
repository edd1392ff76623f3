#pragma once

#include "profile/counts.h"

#include <vector>

namespace sprof {

/// Node::head_estimate(), given `estimate_of(inlinee)`.
template <class EstimateOf> uint64_t estimate_head(Node node, EstimateOf estimate_of) {
  uint64_t estimate = 0;
  std::span<const Line> lines = node.lines();
  NodeRange callees = node.inlinees();
  if (!lines.empty() && (callees.empty() || lines[0].location < (*callees.begin()).site())) {
    estimate = lines[0].count;
  } else {
    for (Node callee : callees) {
      if (callee.site() != (*callees.begin()).site())
        break;
      add_to(estimate, estimate_of(callee));
    }
  }
  return estimate != 0 ? estimate : node.total() != 0;
}

/// The estimate of every node, by index. Asking each in turn would be quadratic in the depth.
inline void estimate_heads(Function function, std::vector<uint64_t> &estimates) {
  estimates.resize(function.node_count());
  for (uint32_t index = function.node_count(); index-- > 0;)
    estimates[index] = estimate_head(function.node(index),
                                     [&](Node inlinee) { return estimates[inlinee.index()]; });
}

} // namespace sprof
