// Makes estimates of counts agree with equations between them, such as that a block runs as often
// as its incoming edges.
//
// Estimates from samples are wrong by a factor, not by an amount. So counts are scaled, never
// shifted: none turns negative, and a cold path does not take up the error of a hot one. Each
// equation in turn scales its two sides towards each other, which is Bregman's method, and tends
// to the solution that is nearest to the estimates by weighted relative entropy.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace sprof::flow {

/// A position among the counts.
using Variable = uint32_t;

class Equations {
public:
  /// Requires that the two sums be equal. It is left out if a side is empty.
  void add(std::span<const Variable> left, std::span<const Variable> right);

  /// Passes over the equations `sweeps` times. A count moves in inverse proportion to its weight.
  /// Counts and weights are above 0.
  void balance(std::span<double> counts, std::span<const double> weights, unsigned sweeps) const;

private:
  /// Positions in terms_.
  struct Equation {
    size_t left;
    size_t right;
    size_t end;
  };

  std::vector<Variable> terms_;
  std::vector<Equation> equations_;
};

} // namespace sprof::flow
