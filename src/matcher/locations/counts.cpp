#include "matcher/locations/counts.h"

#include "matcher/weights.h"

#include <algorithm>
#include <cmath>

namespace sprof::matcher {
namespace {

constexpr flow::Block kEntry = 0;

/// For each new element, the representatives of the blocks that hold its code.
std::vector<std::vector<flow::Block>> blocks_of_elements(const ProgramFunction &function,
                                                         const flow::Flow &flow,
                                                         const Sequence &new_sequence) {
  std::vector<std::vector<flow::Block>> blocks(new_sequence.size());
  for (const Place &place : function.places)
    if (std::optional<uint32_t> element = new_sequence.find(place.location.line);
        element && place.block != kNoBlock)
      blocks[*element].push_back(flow.representative(place.block));
  for (std::vector<flow::Block> &list : blocks)
    sort_unique(list);
  return blocks;
}

void raise_to(std::optional<double> &known, double count) {
  known = std::max(known.value_or(0), count);
}

} // namespace

std::optional<flow::Flow> analyse_flow(const ProgramFunction *blocks) {
  if (!blocks)
    return std::nullopt;
  size_t count = 0;
  for (const Edge &edge : blocks->edges)
    count = std::max({count, size_t{edge.from} + 1, size_t{edge.to} + 1});
  for (const Place &place : blocks->places)
    if (place.block != kNoBlock)
      count = std::max(count, size_t{place.block} + 1);
  bool edges_are_unknown = count > 1 && blocks->edges.empty();
  if (count == 0 || count > weights::kMaxFlowBlocks || edges_are_unknown)
    return std::nullopt;

  flow::ControlFlowGraph graph{.block_count = static_cast<uint32_t>(count),
                               .dead_ends = blocks->dead_ends};
  graph.edges.reserve(blocks->edges.size());
  for (const Edge &edge : blocks->edges)
    graph.edges.push_back({edge.from, edge.to});
  return flow::Flow(graph);
}

flow::KnownCounts placed_counts(const BodyComparison &comparison, const flow::Flow &flow,
                                std::span<const Move> moves) {
  std::vector<Move> back;
  back.reserve(moves.size());
  for (const Move &move : moves)
    back.push_back({move.to, move.from});
  std::ranges::sort(back);
  flow::KnownCounts known(flow.block_count());
  for (const Place &place : comparison.blocks->places)
    if (std::optional<Location> from = destination(back, base_of(place.location));
        from && place.block != kNoBlock &&
        is_looked_up(place, *comparison.blocks, comparison.probes()))
      raise_to(known[place.block], comparison.count_at(*from));
  return known;
}

CountModel::CountModel(const BodyComparison &comparison, Sequence &old_sequence)
    : comparison_(comparison) {
  std::vector<double> counts;
  counts.reserve(old_sequence.size());
  double hottest = 1;
  for (const Element &element : old_sequence.elements)
    hottest = std::max(hottest, counts.emplace_back(count_of(element)));
  noise_ = weights::kNoiseSamples + weights::kNoiseShareOfEntry * counts[0];
  for (size_t i = 0; i < counts.size(); i++) {
    Element &element = old_sequence.elements[i];
    element.count = float(counts[i]);
    element.level = level_of(counts[i]);
    element.importance = 1 + weights::kHotLineBonus * float(std::sqrt(counts[i] / hottest));
  }
}

double CountModel::count_of(const Element &old_element) const {
  double count = 0;
  for (const Line &line : old_element.lines_in(comparison_.old_body.lines))
    count = std::max(count, comparison_.count_at(line.location));
  return count;
}

float CountModel::level_of(double count) const {
  return std::min(float(std::log2(count + noise_)), kUnboundedLevel);
}

void CountModel::expect_counts(const flow::Flow &flow, const Aligner &aligner,
                               const Alignment &alignment, Sequence &new_sequence) const {
  std::vector<std::vector<flow::Block>> blocks =
      blocks_of_elements(*comparison_.blocks, flow, new_sequence);
  flow::KnownCounts known(flow.block_count());
  known[kEntry] = entry_count();
  for (ElementPair pair : alignment.pairs)
    if (blocks[pair.new_index].size() == 1 && aligner.share_callee(pair))
      raise_to(known[blocks[pair.new_index][0]], count_of(aligner.old_sequence[pair.old_index]));

  std::vector<flow::CountRange> ranges = flow.ranges(known);
  for (size_t index = 0; index < blocks.size(); index++) {
    if (blocks[index].empty())
      continue;
    // A line's count is that of its hottest block.
    flow::CountRange range{0, 0};
    for (flow::Block block : blocks[index])
      range = {std::max(range.low, ranges[block].low), std::max(range.high, ranges[block].high)};
    new_sequence.elements[index].lowest_level = level_of(range.low);
    new_sequence.elements[index].highest_level = level_of(range.high);
  }
}

void CountModel::drop_incredible(const flow::Flow &flow, std::vector<Move> &moves) const {
  std::vector<Place> places = comparison_.blocks->places;
  std::erase_if(places, [](const Place &place) { return place.block == kNoBlock; });
  sort_unique(places);
  auto first_block_of = [&](const Move &move) {
    auto found = std::ranges::equal_range(places, move.to, {}, &Place::location);
    return found.empty() ? std::nullopt : std::optional(found.front().block);
  };
  auto moved_count = [&](const Move &move) { return comparison_.count_at(move.from); };

  flow::KnownCounts known(flow.block_count());
  std::vector<bool> has_agreeing_call(flow.block_count());
  for (const Move &move : moves) {
    if (std::optional<flow::Block> block = first_block_of(move)) {
      raise_to(known[*block], moved_count(move));
      if (comparison_.calls_agree(move.from, move.to))
        has_agreeing_call[*block] = true;
    }
  }
  known[kEntry] = entry_count();
  std::vector<double> limits =
      flow.credible_limits(std::move(known), has_agreeing_call, weights::kMaxCountExcess, noise_);
  std::erase_if(moves, [&](const Move &move) {
    std::optional<flow::Block> block = first_block_of(move);
    return block && moved_count(move) > limits[*block];
  });
}

} // namespace sprof::matcher
