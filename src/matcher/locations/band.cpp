#include "matcher/locations/band.h"

#include "matcher/weights.h"
#include "support/hash.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

/// A hash of some consecutive calls, and the element where they start.
struct HashedCalls {
  uint64_t hash;
  uint32_t element;

  friend auto operator<=>(const HashedCalls &, const HashedCalls &) = default;
};

/// The elements that call a paired function, each with a hash of those callees.
std::vector<HashedCalls> hash_calls(const Sequence &sequence) {
  std::vector<HashedCalls> calls;
  for (uint32_t index = 0; index < sequence.size(); index++) {
    uint64_t hash = 0;
    for (const Callee &callee : sequence.callees_of(sequence[index]))
      if (callee.new_id && !callee.unpaired)
        hash += hash_number(static_cast<uint32_t>(*callee.new_id));
    if (hash != 0)
      calls.push_back({hash, index});
  }
  return calls;
}

/// The runs of `length` calls that occur only once, sorted by hash.
std::vector<HashedCalls> unique_runs(std::span<const HashedCalls> calls, size_t length) {
  std::vector<HashedCalls> runs;
  for (size_t start = 0; start + length <= calls.size(); start++) {
    uint64_t hash = 0;
    for (const HashedCalls &call : calls.subspan(start, length))
      hash = hash_combine(hash, call.hash);
    runs.push_back({hash, calls[start].element});
  }
  std::ranges::sort(runs);
  std::vector<HashedCalls> unique;
  for_each_run(runs, &HashedCalls::hash, [&](std::span<const HashedCalls> equal) {
    if (equal.size() == 1)
      unique.push_back(equal[0]);
  });
  return unique;
}

std::vector<ElementPair> common_runs(std::span<const HashedCalls> old_runs,
                                     std::span<const HashedCalls> new_runs) {
  std::vector<ElementPair> pairs;
  auto new_run = new_runs.begin();
  for (const HashedCalls &old_run : old_runs) {
    while (new_run != new_runs.end() && new_run->hash < old_run.hash)
      ++new_run;
    if (new_run != new_runs.end() && new_run->hash == old_run.hash)
      pairs.push_back({old_run.element, new_run->element});
  }
  return pairs;
}

/// The longest chain that rises on both sides, by patience sorting.
std::vector<ElementPair> longest_chain(std::vector<ElementPair> pairs) {
  std::ranges::sort(pairs, {}, &ElementPair::old_index);
  std::vector<size_t> ends; // By length: the pair that ends the lowest chain of that length.
  std::vector<size_t> previous(pairs.size());
  for (size_t i = 0; i < pairs.size(); i++) {
    auto end = std::ranges::lower_bound(ends, pairs[i].new_index, {},
                                        [&](size_t last) { return pairs[last].new_index; });
    previous[i] = end == ends.begin() ? i : *(end - 1);
    if (end == ends.end())
      ends.push_back(i);
    else
      *end = i;
  }
  std::vector<ElementPair> chain(ends.size());
  size_t at = ends.empty() ? 0 : ends.back();
  for (size_t length = chain.size(); length > 0; length--, at = previous[at])
    chain[length - 1] = pairs[at];
  return chain;
}

/// Tries longer and longer runs, since a function that calls few others repeats the short ones.
std::vector<ElementPair> find_anchors(const Sequence &old_sequence, const Sequence &new_sequence) {
  std::vector<HashedCalls> old_calls = hash_calls(old_sequence);
  std::vector<HashedCalls> new_calls = hash_calls(new_sequence);
  std::vector<ElementPair> pins;
  for (uint32_t index = 0; index < old_sequence.size(); index++)
    if (std::optional<uint32_t> pin = old_sequence[index].pin)
      pins.push_back({index, *pin});
  std::vector<ElementPair> best = longest_chain(std::move(pins));
  for (size_t length = 1; length <= weights::kMaxAnchorCalls; length *= 2) {
    std::vector<ElementPair> pairs =
        common_runs(unique_runs(old_calls, length), unique_runs(new_calls, length));
    std::vector<ElementPair> chain = longest_chain(pairs);
    if (chain.size() > best.size() &&
        weights::kMinOrderedAnchors.is_reached(chain.size(), pairs.size()))
      best = std::move(chain);
    if (weights::kEnoughAnchors.is_reached(best.size(), old_sequence.size()))
      break;
  }
  return best;
}

/// For each old element, the new one that it is probably near: straight lines between anchors.
std::vector<uint32_t> rough_path(const Sequence &old_sequence, const Sequence &new_sequence) {
  std::vector<ElementPair> anchors = find_anchors(old_sequence, new_sequence);
  anchors.push_back({old_sequence.size(), new_sequence.size()});
  std::vector<uint32_t> path;
  path.reserve(old_sequence.size());
  ElementPair from;
  for (ElementPair to : anchors) {
    uint64_t rows = to.old_index - from.old_index;
    uint64_t columns = to.new_index - from.new_index;
    for (uint64_t row = 0; row < rows; row++)
      path.push_back(from.new_index + static_cast<uint32_t>(row * columns / rows));
    from = to;
  }
  return path;
}

} // namespace

Band choose_band(const Sequence &old_sequence, const Sequence &new_sequence, size_t max_cells) {
  uint32_t columns = new_sequence.size();
  size_t affordable = std::max(max_cells / old_sequence.size(), weights::kMinBand);
  if (affordable >= columns)
    return {columns, std::vector<uint32_t>(old_sequence.size())};

  Band band{static_cast<uint32_t>(affordable), rough_path(old_sequence, new_sequence)};
  for (uint32_t &column : band.first_columns) {
    uint32_t centred = column - std::min(column, band.width / 2);
    column = std::min(centred, columns - band.width);
  }
  return band;
}

} // namespace sprof::matcher
