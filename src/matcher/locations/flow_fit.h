// Tells where a run of probes belongs from how its counts add up, in code with few calls.
//
//     old:  7: 100   8: 70   9: 30             If probe 7 is block 4, and its neighbours moved as
//     new:  block 4 branches to 5 and 6        far, then 100 = 70 + 30. Few other places fit that.
//
// So a pair of probes is judged by giving the blocks next to the new one the counts at the same
// distances from the old one, and checking that what flows in also flows out.
#pragma once

#include "matcher/locations/sequence.h"
#include "support/containers/groups.h"

#include <optional>
#include <vector>

namespace sprof::matcher {

class FlowFit {
public:
  /// The old elements must have their counts, and the new ones their blocks, which are those of
  /// `function`.
  FlowFit(const Sequence &old_sequence, const Sequence &new_sequence,
          const ProgramFunction &function);

  /// Above 0 if the counts around the old element add up in this place, and below if they cannot.
  float fit(const Element &old_element, uint32_t new_index) const;

private:
  /// A block next to an element's own.
  struct Neighbour {
    /// From the element's offset to that of the block's first element. Empty if that is far.
    std::optional<int32_t> distance = {};
    /// It has no other edge in this direction, so all its count passes along this one.
    bool is_only_edge = false;
  };

  std::optional<float> count_of(Neighbour neighbour, const Element &old_element) const;
  float fit_of_side(const Element &old_element, std::span<const Neighbour> neighbours) const;

  /// By old offset.
  std::vector<std::optional<float>> counts_;
  /// By new element.
  Groups<Neighbour> successors_;
  Groups<Neighbour> predecessors_;
};

} // namespace sprof::matcher
