// Aligns two sequences of lines or probes, keeping their order.
//
//     old:  1: open()  2: ...  3: close()
//     new:  1: open()  2: log()  3: ...  4: close()         1 -> 1,  2 -> 3,  3 -> 4
//
// A diff of callee names moves only calls and cannot tell equal answers apart. This is a weighted
// alignment of every location. A pair of elements has a fit, which is higher the more their calls,
// discriminators and counts agree. The distance from an old offset to its new one is its shift, and
// each change of shift has a cost, so code moves in runs.
#pragma once

#include "matcher/locations/flow_fit.h"
#include "matcher/locations/sequence.h"

#include <vector>

namespace sprof::matcher {

struct Alignment {
  /// Rising on both sides.
  std::vector<ElementPair> pairs;
  /// The sum of the pairs' fits, less the costs of the shifts.
  float score = 0;
};

struct Aligner {
  const Sequence &old_sequence;
  const Sequence &new_sequence;
  bool probes = false;
  /// The new sequence may lack locations and calls that exist.
  bool incomplete = false;
  /// Null if counts are not checked against the edges between probes.
  const FlowFit *flow = nullptr;

  /// Above 0 if the two may be the same code.
  float fit(ElementPair pair) const;
  /// Whether both call one function.
  bool share_callee(ElementPair pair) const;
  int64_t shift(ElementPair pair) const {
    return int64_t{new_sequence[pair.new_index].offset} - old_sequence[pair.old_index].offset;
  }
  /// How often the shift changes along `alignment`, starting from none.
  size_t count_shift_changes(const Alignment &alignment) const;

  /// The alignment with the highest score. If there are more than `max_cells` pairs to weigh, it
  /// stays within a band around the surest calls. Memory is in proportion to the pairs weighed.
  Alignment best(size_t max_cells) const;
  /// Every element with the one at its own offset, where that fits.
  Alignment unmoved() const;
};

} // namespace sprof::matcher
