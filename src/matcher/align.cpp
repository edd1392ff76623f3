#include "matcher/align.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace sprof::matcher {
namespace {

// What a pair of units earns.
constexpr float kPlainFit = 0.8F;
constexpr float kSameCallee = 4;
constexpr float kSameBaseName = 3;
constexpr float kBothUnmatched = 1.75F;
constexpr float kIndirectFit = 2;
constexpr float kOtherCallee = 0.5F;
constexpr float kCallGone = -1;
constexpr float kCallAppeared = -0.25F;
constexpr float kDiscriminatorFit = 0.4F;
constexpr float kDiscriminatorMisfit = 0.4F;
constexpr float kEndsFit = 1;
constexpr float kImpossible = -100;

// Counts are noisy, so a count may miss its range by this many doublings for free.
constexpr float kCountSlack = 0.5F;
constexpr float kMaxCountPenalty = 2.5F;
constexpr float kCountFit = 0.5F;

// What a change of distance costs, at least and for each doubling of its size.
constexpr float kShiftCost = 1;
constexpr float kShiftGrowth = 0.25F;
constexpr int64_t kNearShifts = 2;

constexpr uint32_t kNoCell = ~uint32_t{0};
constexpr size_t kMinBand = 8;

float shift_cost(int64_t change) {
  return change == 0
             ? 0
             : kShiftCost + kShiftGrowth * float(std::bit_width(uint64_t(std::abs(change))));
}

float callee_fit(const Callee &before, const Callee &after) {
  if (after.indirect)
    return kIndirectFit;
  if (before.symbol == after.symbol)
    return kSameCallee;
  if (before.open && before.base == after.base && before.base != kNoWord)
    return kSameBaseName;
  return before.open && after.open ? kBothUnmatched : kOtherCallee;
}

/// The best alignment that ends in a certain pair.
struct Path {
  float score = -std::numeric_limits<float>::infinity();
  uint32_t cell = kNoCell;
  int64_t shift = 0;
};

/// The best path so far at each distance between offsets. Distances that are far apart may share a
/// slot, which loses only a bonus.
class Diagonals {
public:
  explicit Diagonals(uint64_t span)
      : slots_(std::bit_ceil(std::min<uint64_t>(span + 2 * kNearShifts + 1, 1 << 14))) {}

  Path &operator[](int64_t shift) { return slots_[uint64_t(shift) & (slots_.size() - 1)]; }

private:
  std::vector<Path> slots_;
};

} // namespace

bool Aligner::share_callee(const Unit &old_unit, const Unit &new_unit) const {
  for (const Callee &a : before.callees_of(old_unit))
    for (const Callee &b : after.callees_of(new_unit))
      if (a.symbol == b.symbol && !b.indirect)
        return true;
  return false;
}

float Aligner::fit(const Unit &old_unit, const Unit &new_unit) const {
  std::span<const Callee> old_calls = before.callees_of(old_unit);
  std::span<const Callee> new_calls = after.callees_of(new_unit);
  float score = kPlainFit;
  if (!old_calls.empty() && !new_calls.empty()) {
    // Each further call on the line adds half as much as the best.
    float best = 0;
    float sum = 0;
    for (const Callee &b : new_calls) {
      float one = 0;
      for (const Callee &a : old_calls)
        one = std::max(one, callee_fit(a, b));
      best = std::max(best, one);
      sum += one >= kSameBaseName ? one : 0;
    }
    score = best + std::max(0.0F, sum - best) / 2;
  } else if (!old_calls.empty()) {
    score = probes ? kImpossible : incomplete ? 0 : kCallGone;
  } else if (!new_calls.empty() && !new_calls[0].indirect) {
    score = probes && !incomplete ? kImpossible : kCallAppeared;
  }
  if (uint32_t extra = old_unit.discriminators & ~1U) {
    score += kDiscriminatorFit * float(std::min(std::popcount(extra & new_unit.discriminators), 3));
    if (!incomplete)
      score -= kDiscriminatorMisfit *
               float(std::min(std::popcount(extra & ~new_unit.discriminators), 3));
  }
  if ((&old_unit == before.units.data() && &new_unit == after.units.data()) ||
      (&old_unit == &before.units.back() && &new_unit == &after.units.back()))
    score += kEndsFit;

  float miss = std::max(old_unit.low - new_unit.high, new_unit.low - old_unit.low) - kCountSlack;
  if (miss > 0)
    score -= std::min<float>(miss, kMaxCountPenalty);
  else if (new_unit.low == new_unit.high)
    score += kCountFit;
  return score * old_unit.weight;
}

Alignment Aligner::unmoved() const {
  Alignment result;
  uint32_t j = 0;
  for (uint32_t i = 0; i < before.units.size(); i++) {
    while (j < after.units.size() && after.units[j].line < before.units[i].line)
      j++;
    if (j == after.units.size() || after.units[j].line != before.units[i].line)
      continue;
    if (float score = fit(before.units[i], after.units[j]); score > 0) {
      result.pairs.push_back({i, j});
      result.score += score;
    }
  }
  return result;
}

// Row by row, a pair extends either the best path that ends above and left of it, or the best one
// at nearly its own distance. Only a band of each row is weighed if the whole would be too much.
Alignment Aligner::best(size_t max_cells) const {
  size_t rows = before.units.size();
  size_t columns = after.units.size();
  if (rows == 0 || columns == 0)
    return {};
  size_t band = std::min(columns, std::max(max_cells / rows, kMinBand));
  std::vector<uint32_t> starts(rows);
  if (band < columns) {
    starts = guide_path(before, after);
    for (uint32_t &start : starts)
      start = uint32_t(std::min(start - std::min<size_t>(start, band / 2), columns - band));
  }

  const Path origin{0, kNoCell, 0};
  std::vector<uint32_t> previous(rows * band);
  std::vector<Path> by_column(columns);
  std::vector<Path> row(band);
  Diagonals diagonals(uint64_t{before.units.back().line} + after.units.back().line);
  diagonals[0] = origin;
  auto column_of = [&](uint32_t cell) { return starts[cell / band] + cell % band; };
  Path passed = origin; // The best of the columns that the band has left behind.
  Path winner = origin;
  for (size_t i = 0, left = 0; i < rows; i++) {
    for (; left < starts[i]; left++)
      if (by_column[left].score > passed.score)
        passed = by_column[left];
    Path above = passed;
    for (size_t k = 0; k < band; k++) {
      size_t j = starts[i] + k;
      row[k] = {};
      if (float gain = fit(before.units[i], after.units[j]); gain > 0) {
        int64_t shift = int64_t{after.units[j].line} - before.units[i].line;
        Path from = above;
        from.score -= shift_cost(shift - above.shift);
        for (int64_t near = shift - kNearShifts; near <= shift + kNearShifts; near++) {
          const Path &path = diagonals[near];
          float score = path.score - shift_cost(shift - near);
          if (score > from.score && path.shift == near &&
              (near <= shift || path.cell == kNoCell || column_of(path.cell) < j))
            from = {score, path.cell, near};
        }
        row[k] = {from.score + gain, uint32_t(i * band + k), shift};
        previous[row[k].cell] = from.cell;
      }
      if (by_column[j].score > above.score)
        above = by_column[j];
    }
    for (size_t k = 0; k < band; k++) {
      const Path &path = row[k];
      if (path.cell == kNoCell)
        continue;
      for (Path *best : {&by_column[starts[i] + k], &winner})
        if (path.score > best->score)
          *best = path;
      if (Path &best = diagonals[path.shift]; path.score > best.score || best.shift != path.shift)
        best = path;
    }
  }

  Alignment result{{}, winner.score};
  for (uint32_t cell = winner.cell; cell != kNoCell; cell = previous[cell])
    result.pairs.push_back({uint32_t(cell / band), uint32_t(column_of(cell))});
  std::ranges::reverse(result.pairs);
  return result;
}

} // namespace sprof::matcher
