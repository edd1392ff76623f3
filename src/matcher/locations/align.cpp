#include "matcher/locations/align.h"

#include "matcher/locations/band.h"
#include "matcher/weights.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace sprof::matcher {
namespace {

using namespace weights;

float callee_fit(const Callee &old_callee, const Callee &new_callee) {
  if (new_callee.indirect)
    return kIndirectFit;
  if (old_callee.new_id == new_callee.new_id)
    return kSameCalleeFit;
  if (!old_callee.unpaired)
    return kOtherCalleeFit;
  if (old_callee.base_name == new_callee.base_name && old_callee.base_name != kNoWord)
    return kSameBaseNameFit;
  return new_callee.unpaired ? kUnpairedCalleesFit : kOtherCalleeFit;
}

/// Both lists have a callee.
float fit_of_callees(std::span<const Callee> old_callees, std::span<const Callee> new_callees) {
  float best = 0;
  float agreeing = 0;
  for (const Callee &new_callee : new_callees) {
    float fit = 0;
    for (const Callee &old_callee : old_callees)
      fit = std::max(fit, callee_fit(old_callee, new_callee));
    best = std::max(best, fit);
    agreeing += fit >= kSameBaseNameFit ? fit : 0;
  }
  return best + kFurtherCall * std::max(0.0F, agreeing - best);
}

float fit_of_calls(const Aligner &aligner, std::span<const Callee> old_callees,
                   std::span<const Callee> new_callees) {
  if (!old_callees.empty() && !new_callees.empty())
    return fit_of_callees(old_callees, new_callees);
  if (!old_callees.empty()) {
    if (aligner.probes)
      return kImpossibleFit;
    return aligner.incomplete ? 0 : kCallGoneFit;
  }
  // An indirect call that was never sampled leaves no target, and so looks like a plain line.
  if (!new_callees.empty() && !new_callees[0].indirect)
    return aligner.probes && !aligner.incomplete ? kImpossibleFit : kCallAppearedFit;
  return kPlainFit;
}

float count_discriminators(uint32_t bits) {
  return float(std::min(std::popcount(bits), kMaxDiscriminatorsCounted));
}

float fit_of_count(const Element &old_element, const Element &new_element) {
  float miss = std::max(old_element.level - new_element.highest_level,
                        new_element.lowest_level - old_element.level) -
               kCountSlack;
  if (miss > 0)
    return -std::min(miss, kMaxCountMisfit);
  return new_element.lowest_level == new_element.highest_level ? kExactCountFit : 0;
}

/// Aligner::fit() for one old element, with what it needs of that element looked up only once.
class RowScorer {
public:
  RowScorer(const Aligner &aligner, uint32_t old_index)
      : aligner_(aligner), old_element_(aligner.old_sequence[old_index]),
        old_callees_(aligner.old_sequence.callees_of(old_element_)), is_first_(old_index == 0),
        is_last_(old_index + 1 == aligner.old_sequence.size()) {}

  [[gnu::always_inline]] float fit(uint32_t new_index) const {
    const Sequence &new_sequence = aligner_.new_sequence;
    const Element &new_element = new_sequence[new_index];
    if (old_element_.pin || new_element.pin)
      return old_element_.pin == new_index ? kPinnedFit : kImpossibleFit;
    // Only the old prologue can go there, and a function's one count is that of its code.
    if (new_element.is_only_prologue && (!is_first_ || is_last_))
      return kImpossibleFit;
    float score = fit_of_calls(aligner_, old_callees_, new_sequence.callees_of(new_element));
    // Nearly every line has discriminator 0, so that one says nothing.
    if (uint32_t others = old_element_.discriminators & ~1U) {
      score += kDiscriminatorFit * count_discriminators(others & new_element.discriminators);
      if (!aligner_.incomplete)
        score -= kDiscriminatorMisfit * count_discriminators(others & ~new_element.discriminators);
    }
    if ((is_first_ && new_index == 0) || (is_last_ && new_index + 1 == new_sequence.size()))
      score += kEndsFit;
    score += fit_of_count(old_element_, new_element);
    if (aligner_.flow)
      score += aligner_.flow->fit(old_element_, new_index);
    return score * old_element_.importance;
  }

private:
  const Aligner &aligner_;
  Element old_element_;
  std::span<const Callee> old_callees_;
  bool is_first_;
  bool is_last_;
};

float shift_cost(int64_t change) {
  if (change == 0)
    return 0;
  return kShiftCost + kShiftCostPerDoubling * float(std::bit_width(uint64_t(std::abs(change))));
}

/// Dynamic programming over a table with a row for each old element and a column for each new one.
/// A cell extends either the best path that ends above and to the left of it, or the best one at
/// nearly its own shift. That is linear in the cells, where trying every shift would not be.
class PathSearch {
public:
  PathSearch(const Aligner &aligner, Band band)
      : aligner_(aligner), band_(std::move(band)),
        previous_(band_.first_columns.size() * band_.width),
        best_in_column_(aligner.new_sequence.size()), row_(band_.width),
        best_at_shift_(shift_slots(aligner)) {
    best_at_shift(0) = kEmptyPath;
  }

  Alignment run() {
    for (uint32_t row = 0; row < aligner_.old_sequence.size(); row++) {
      fill_row(row);
      record_row(row);
    }
    Alignment result{{}, best_.score};
    for (uint32_t cell = best_.cell; cell != kNoCell; cell = previous_[cell])
      result.pairs.push_back({cell / band_.width, column_of(cell)});
    std::ranges::reverse(result.pairs);
    return result;
  }

private:
  static constexpr uint32_t kNoCell = std::numeric_limits<uint32_t>::max();
  /// Shifts that are further apart than this share a slot, which loses only a bonus.
  static constexpr uint64_t kMaxShiftSlots = 1 << 14;

  /// The best alignment that ends in a certain cell.
  struct Path {
    float score;
    uint32_t cell;
    int64_t shift;
  };
  static constexpr Path kNoPath = {-std::numeric_limits<float>::infinity(), kNoCell, 0};
  static constexpr Path kEmptyPath = {0, kNoCell, 0};

  struct Paths : std::vector<Path> {
    explicit Paths(size_t count) : std::vector<Path>(count, kNoPath) {}
  };

  static size_t shift_slots(const Aligner &aligner) {
    uint64_t shifts = uint64_t{aligner.old_sequence.elements.back().offset} +
                      aligner.new_sequence.elements.back().offset + 2 * kNearShifts + 1;
    return std::bit_ceil(std::min(shifts, kMaxShiftSlots));
  }
  static void keep_better(Path &best, const Path &path) {
    if (path.score > best.score)
      best = path;
  }

  Path &best_at_shift(int64_t shift) {
    return best_at_shift_[uint64_t(shift) & (best_at_shift_.size() - 1)];
  }
  uint32_t column_of(uint32_t cell) const {
    return band_.first_columns[cell / band_.width] + cell % band_.width;
  }

  /// The path that a cell should extend, with the cost of changing to its shift taken off.
  Path best_predecessor(Path above_left, uint32_t column, int64_t shift) {
    Path best = above_left;
    best.score -= shift_cost(shift - above_left.shift);
    for (int64_t near = shift - kNearShifts; near <= shift + kNearShifts; near++) {
      const Path &path = best_at_shift(near);
      float score = path.score - shift_cost(shift - near);
      if (score <= best.score || path.shift != near)
        continue;
      // A path from an earlier row can reach this column only by a larger shift.
      if (near <= shift || path.cell == kNoCell || column_of(path.cell) < column)
        best = {score, path.cell, near};
    }
    return best;
  }

  void fill_row(uint32_t row) {
    uint32_t first_column = band_.first_columns[row];
    for (; columns_passed_ < first_column; columns_passed_++)
      keep_better(best_left_of_band_, best_in_column_[columns_passed_]);
    Path above_left = best_left_of_band_;
    const RowScorer scorer(aligner_, row);
    for (uint32_t k = 0; k < band_.width; k++) {
      ElementPair pair = {row, first_column + k};
      row_[k] = kNoPath;
      if (float fit = scorer.fit(pair.new_index); fit > 0) {
        int64_t shift = aligner_.shift(pair);
        Path from = best_predecessor(above_left, pair.new_index, shift);
        row_[k] = {from.score + fit, row * band_.width + k, shift};
        previous_[row_[k].cell] = from.cell;
      }
      keep_better(above_left, best_in_column_[pair.new_index]);
    }
  }

  /// Done after the whole row, so that no cell extends another of its own row.
  void record_row(uint32_t row) {
    for (uint32_t k = 0; k < band_.width; k++) {
      const Path &path = row_[k];
      if (path.cell == kNoCell)
        continue;
      keep_better(best_in_column_[band_.first_columns[row] + k], path);
      keep_better(best_, path);
      if (Path &slot = best_at_shift(path.shift);
          path.score > slot.score || slot.shift != path.shift)
        slot = path;
    }
  }

  const Aligner &aligner_;
  Band band_;
  std::vector<uint32_t> previous_; ///< By cell: the cell before it on its path.
  Paths best_in_column_;
  Paths row_;
  Paths best_at_shift_;
  uint32_t columns_passed_ = 0;
  Path best_left_of_band_ = kEmptyPath;
  Path best_ = kEmptyPath;
};

} // namespace

bool Aligner::share_callee(ElementPair pair) const {
  for (const Callee &old_callee : old_sequence.callees_of(old_sequence[pair.old_index]))
    for (const Callee &new_callee : new_sequence.callees_of(new_sequence[pair.new_index]))
      if (new_callee.new_id && old_callee.new_id == new_callee.new_id)
        return true;
  return false;
}

float Aligner::fit(ElementPair pair) const {
  return RowScorer(*this, pair.old_index).fit(pair.new_index);
}

size_t Aligner::count_shift_changes(const Alignment &alignment) const {
  size_t changes = 0;
  int64_t current = 0;
  for (ElementPair pair : alignment.pairs)
    changes += std::exchange(current, shift(pair)) != shift(pair);
  return changes;
}

Alignment Aligner::unmoved() const {
  Alignment result;
  ElementPair pair;
  for (; pair.old_index < old_sequence.size(); pair.old_index++) {
    while (pair.new_index < new_sequence.size() && shift(pair) < 0)
      pair.new_index++;
    if (pair.new_index == new_sequence.size() || shift(pair) != 0)
      continue;
    if (float score = fit(pair); score > 0) {
      result.pairs.push_back(pair);
      result.score += score;
    }
  }
  return result;
}

Alignment Aligner::best(size_t max_cells) const {
  if (old_sequence.size() == 0 || new_sequence.size() == 0)
    return {};
  return PathSearch(*this, choose_band(old_sequence, new_sequence, max_cells)).run();
}

} // namespace sprof::matcher
