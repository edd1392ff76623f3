#include "flow/balance.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace sprof::flow {
namespace {

/// Equations that only 0 can meet would otherwise end in a division by it.
constexpr double kLeastCount = 1e-30;
/// The logarithm of the most that one step may scale a count by. A small count of low weight says
/// little about a step's size, and would otherwise overshoot.
constexpr double kMaxStep = 1;
/// Sides whose ratio has a logarithm below this count as equal.
constexpr double kTolerance = 1e-3;

struct Side {
  double sum = 0;
  /// How fast the logarithm of the sum follows a step.
  double response = 0;
  double least_weight = std::numeric_limits<double>::infinity();
};

Side measure(std::span<const Variable> terms, std::span<const double> counts,
             std::span<const double> weights) {
  Side side;
  for (Variable term : terms) {
    side.sum += counts[term];
    side.response += counts[term] / weights[term];
    side.least_weight = std::min(side.least_weight, weights[term]);
  }
  side.response /= side.sum;
  return side;
}

void scale(std::span<const Variable> terms, std::span<double> counts,
           std::span<const double> weights, double step) {
  for (Variable term : terms) {
    double factor = std::exp(step / weights[term]);
    counts[term] = std::max(counts[term] * factor, kLeastCount);
  }
}

} // namespace

void Equations::add(std::span<const Variable> left, std::span<const Variable> right) {
  if (left.empty() || right.empty())
    return;
  size_t start = terms_.size();
  terms_.insert(terms_.end(), left.begin(), left.end());
  terms_.insert(terms_.end(), right.begin(), right.end());
  equations_.push_back({start, start + left.size(), terms_.size()});
}

void Equations::balance(std::span<double> counts, std::span<const double> weights,
                        unsigned sweeps) const {
  for (unsigned sweep = 0; sweep < sweeps; sweep++) {
    // Alternating the direction carries a change along a chain of blocks either way.
    bool is_backwards = sweep % 2 != 0;
    for (size_t i = 0; i < equations_.size(); i++) {
      const Equation &equation = equations_[is_backwards ? equations_.size() - 1 - i : i];
      std::span left(terms_.data() + equation.left, terms_.data() + equation.right);
      std::span right(terms_.data() + equation.right, terms_.data() + equation.end);
      Side left_side = measure(left, counts, weights);
      Side right_side = measure(right, counts, weights);
      double gap = std::log(right_side.sum / left_side.sum);
      if (std::abs(gap) < kTolerance)
        continue;
      // All terms take the same step, or the counts would drift from the solution.
      double limit = kMaxStep * std::min(left_side.least_weight, right_side.least_weight);
      double step = std::clamp(gap / (left_side.response + right_side.response), -limit, limit);
      scale(left, counts, weights, step);
      scale(right, counts, weights, -step);
    }
  }
}

} // namespace sprof::flow
