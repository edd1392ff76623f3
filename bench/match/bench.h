// Benchmarks of matching one profile to another. Failures throw.
#pragma once

#include "sprof/matcher.h"

#include <filesystem>
#include <stdexcept>
#include <string>
#include <unordered_map>

namespace sprof::bench {

template <class T> T must(Result<T> &&result) {
  if (!result.ok())
    throw std::runtime_error(result.error().message());
  if constexpr (!std::is_void_v<T>)
    return *std::move(result);
}

/// The right new name, by old name.
using Truth = std::unordered_map<std::string, std::string>;

struct Scrambled {
  Profile profile;
  Truth truth;
};

/// `newer` with meaningless names for one in `one_in` of the functions that `older` has too.
Scrambled scramble(const Source &older, const Source &newer, unsigned one_in);

struct Accuracy {
  /// Of the samples of the functions in the truth, those that went to the right name.
  double recovered = 0;
  /// Of all renames, those that the truth has.
  double right = 0;
  /// As `right`, among the renames that involve a name in the truth.
  double right_of_known = 0;
  size_t renames = 0;
};

Accuracy grade(const Source &older, const Match &found, const Truth &truth);

/// Each prints Markdown tables.
void report_accuracy(const std::filesystem::path &corpus);
/// A seeded sample of the renames between those profiles that have no scrambled side, to be
/// labelled.
void report_other_renames(const std::filesystem::path &corpus);
void report_huge_function();

} // namespace sprof::bench
