#include "matcher/locations/flow_fit.h"

#include "matcher/weights.h"

#include <cmath>
#include <unordered_map>

namespace sprof::matcher {
namespace {

using namespace weights;

constexpr auto kNoise = float(kNoiseSamples);

struct BlockFacts {
  std::optional<uint32_t> first_element;
  uint32_t edges_in = 0;
  uint32_t edges_out = 0;
};

} // namespace

FlowFit::FlowFit(const Sequence &old_sequence, const Sequence &new_sequence,
                 const ProgramFunction &function)
    : counts_(std::min(old_sequence.elements.back().offset, kMaxOffset) + 1) {
  for (const Element &element : old_sequence.elements)
    if (element.offset < counts_.size())
      counts_[element.offset] = element.count;

  std::unordered_map<uint32_t, BlockFacts> blocks;
  for (uint32_t index = new_sequence.size(); index-- > 0;)
    blocks[new_sequence[index].block].first_element = index;
  for (const Edge &edge : function.edges) {
    blocks[edge.from].edges_out++;
    blocks[edge.to].edges_in++;
  }
  auto distance_to = [&](const BlockFacts &block, uint32_t from) -> std::optional<int32_t> {
    if (!block.first_element)
      return std::nullopt;
    int64_t distance =
        int64_t{new_sequence[*block.first_element].offset} - new_sequence[from].offset;
    return std::abs(distance) <= kMaxNeighbourDistance ? std::optional(int32_t(distance))
                                                       : std::nullopt;
  };
  auto neighbours = [&](uint32_t Edge::*own, uint32_t Edge::*other, uint32_t BlockFacts::*back) {
    return Groups<Neighbour>(new_sequence.size(), [&](auto &&place) {
      for (const Edge &edge : function.edges) {
        const BlockFacts &block = blocks.at(edge.*own);
        const BlockFacts &next = blocks.at(edge.*other);
        if (block.first_element && block.edges_in + block.edges_out <= kMaxCheckedEdges)
          place(*block.first_element,
                Neighbour{distance_to(next, *block.first_element), next.*back == 1});
      }
    });
  };
  successors_ = neighbours(&Edge::from, &Edge::to, &BlockFacts::edges_in);
  predecessors_ = neighbours(&Edge::to, &Edge::from, &BlockFacts::edges_out);
}

std::optional<float> FlowFit::count_of(Neighbour neighbour, const Element &old_element) const {
  if (!neighbour.distance)
    return std::nullopt;
  int64_t offset = int64_t{old_element.offset} + *neighbour.distance;
  return offset >= 0 && offset < std::ssize(counts_) ? counts_[size_t(offset)] : std::nullopt;
}

float FlowFit::fit_of_side(const Element &old_element,
                           std::span<const Neighbour> neighbours) const {
  // What must pass along these edges at least, and can at most if all the counts are known.
  float least = 0;
  float most = 0;
  bool all_are_known = !neighbours.empty();
  int hot_neighbours = 0;
  for (Neighbour neighbour : neighbours) {
    std::optional<float> count = count_of(neighbour, old_element);
    all_are_known &= count.has_value();
    most += count.value_or(0);
    least += neighbour.is_only_edge ? count.value_or(0) : 0;
    hot_neighbours += count > kNoise ? 1 : 0;
  }
  float own = old_element.count + kNoise;
  float excess = std::max((least + kNoise) / own, all_are_known ? own / (most + kNoise) : 0);
  if (excess > kFreeFlowExcess)
    return -std::min(kMaxFlowMisfit, std::log2(excess));
  if (old_element.count <= kNoise)
    return 0;

  float tolerance = kFlowTolerance * own + std::sqrt(own);
  auto equals = [&](float sum) { return std::abs(sum - old_element.count) <= tolerance; };
  if (equals(most))
    return hot_neighbours > 1 ? kSummedFlowFit : kEqualFlowFit;
  return equals(least) ? kEqualFlowFit : 0;
}

float FlowFit::fit(const Element &old_element, uint32_t new_index) const {
  return fit_of_side(old_element, successors_[new_index]) +
         fit_of_side(old_element, predecessors_[new_index]);
}

} // namespace sprof::matcher
