// A rough path through a function too large to align in full: runs of calls that occur once on
// each side are landmarks, and the path is the longest chain of them in order.
#include "matcher/align.h"
#include "support/hash.h"

#include <algorithm>
#include <utility>

namespace sprof::matcher {
namespace {

using Keyed = std::vector<std::pair<uint64_t, uint32_t>>;

/// For each unit, a hash of its callees that have a counterpart, or 0.
std::vector<uint64_t> call_keys(const Sequence &sequence) {
  std::vector<uint64_t> keys;
  keys.reserve(sequence.units.size());
  for (const Unit &unit : sequence.units) {
    uint64_t key = 0;
    for (const Callee &callee : sequence.callees_of(unit))
      if (!callee.open && callee.symbol != kNoSymbol)
        key += hash_number(callee.symbol);
    keys.push_back(key);
  }
  return keys;
}

/// The runs of `length` calls that occur once, each with the unit where it starts.
Keyed unique_runs(const std::vector<uint64_t> &keys, size_t length) {
  std::vector<uint32_t> calls;
  for (uint32_t i = 0; i < keys.size(); i++)
    if (keys[i] != 0)
      calls.push_back(i);
  Keyed runs;
  for (size_t start = 0; start + length <= calls.size(); start++) {
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
      hash = hash_combine(hash, keys[calls[start + i]]);
    runs.emplace_back(hash, calls[start]);
  }
  std::ranges::sort(runs);
  Keyed unique;
  for (size_t i = 0; i < runs.size(); i++)
    if ((i == 0 || runs[i - 1].first != runs[i].first) &&
        (i + 1 == runs.size() || runs[i + 1].first != runs[i].first))
      unique.push_back(runs[i]);
  return unique;
}

/// The longest chain that rises on both sides.
std::vector<UnitPair> longest_chain(std::vector<UnitPair> pairs) {
  std::ranges::sort(pairs, {}, &UnitPair::before);
  std::vector<size_t> tails;
  std::vector<size_t> previous(pairs.size());
  for (size_t i = 0; i < pairs.size(); i++) {
    auto at = std::ranges::lower_bound(tails, pairs[i].after, {},
                                       [&](size_t tail) { return pairs[tail].after; });
    previous[i] = at == tails.begin() ? i : *(at - 1);
    if (at == tails.end())
      tails.push_back(i);
    else
      *at = i;
  }
  std::vector<UnitPair> chain(tails.size());
  for (size_t i = chain.size(), at = tails.empty() ? 0 : tails.back(); i-- > 0; at = previous[at])
    chain[i] = pairs[at];
  return chain;
}

std::vector<UnitPair> landmarks(const Sequence &before, const Sequence &after) {
  std::vector<uint64_t> old_keys = call_keys(before);
  std::vector<uint64_t> new_keys = call_keys(after);
  std::vector<UnitPair> best;
  for (size_t length = 1; length <= 32 && best.size() * 8 < old_keys.size(); length *= 2) {
    Keyed new_runs = unique_runs(new_keys, length);
    std::vector<UnitPair> pairs;
    auto other = new_runs.begin();
    for (auto [hash, unit] : unique_runs(old_keys, length)) {
      while (other != new_runs.end() && other->first < hash)
        ++other;
      if (other != new_runs.end() && other->first == hash)
        pairs.push_back({unit, other->second});
    }
    // Runs that agree by chance are scattered, so few of them chain.
    std::vector<UnitPair> chain = longest_chain(pairs);
    if (chain.size() > best.size() && chain.size() * 8 >= pairs.size())
      best = std::move(chain);
  }
  return best;
}

} // namespace

std::vector<uint32_t> guide_path(const Sequence &before, const Sequence &after) {
  std::vector<UnitPair> marks = landmarks(before, after);
  marks.push_back({uint32_t(before.units.size()), uint32_t(after.units.size())});
  std::vector<uint32_t> path;
  path.reserve(before.units.size());
  UnitPair from;
  for (UnitPair to : marks) {
    for (uint64_t i = 0; i < to.before - from.before; i++)
      path.push_back(from.after +
                     uint32_t(i * (to.after - from.after) / (to.before - from.before)));
    from = to;
  }
  return path;
}

} // namespace sprof::matcher
