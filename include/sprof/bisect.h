// Finding the functions whose samples make a profile fail a test that another profile passes.
//
//   SPROF_TRY(Bisection found, bisect(good, bad, [&](const Trial &trial) -> Result<Outcome> {
//     return builds_and_runs_fast(trial.path) ? Outcome::Pass : Outcome::Fail;
//   }));
//
// Each trial takes every function's records, or all its contexts, from one of the two profiles. The
// summary, the symbol list and the flags are always those of the bad one, so that a function
// compiles the same whatever is taken for the others.
#pragma once

#include "sprof/export.h"
#include "sprof/profile.h"
#include "sprof/writer.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace sprof {

enum class Outcome : uint8_t {
  Pass,
  Fail,
  Skip, ///< This profile cannot be judged.
};

/// What an exit status means to `git bisect run`: 0 passes, 125 skips, and the others up to 127
/// fail. It is empty for the rest, which end the search.
SPROF_EXPORT std::optional<Outcome> outcome_of_exit_status(int status);

struct Trial {
  /// A file with the profile to test. It is new for each trial, and removed afterwards.
  std::filesystem::path path;
  /// From 1, counting the runs that were resumed.
  uint32_t number = 0;
  /// Of the `differing` functions, how many are taken from the bad profile.
  uint32_t from_bad = 0;
  uint32_t differing = 0;
};

/// Is called on the caller's thread, at most once for each mixture. An error ends the search, and
/// bisect() returns it.
using TrialTest = std::function<Result<Outcome>(const Trial &trial)>;

struct BisectOptions {
  /// How trials are written, except that `keep_summary` is always set, and that zstd is not taken
  /// over from the bad profile. Thresholds stay fixed only if stores_summary().
  WriteOptions write = {};
  /// If set, each outcome is saved in this file, and none that it has is asked for again. The file
  /// must be of the same profiles and `test_name`. Remove it once the result is safe. bisect()
  /// removes it only if the good profile does not pass or the bad one does not fail.
  std::filesystem::path state = {};
  /// Whatever tells this test from others, such as its command line.
  std::string test_name = {};
  /// Is called before waiting for another search that uses `state`.
  std::function<void()> on_wait = {};
};

struct Culprit {
  NameId name = {}; ///< In Bisection::names.
  /// The line counts of its records, with their inlinees. Empty if it has no record there.
  std::optional<uint64_t> good_samples;
  std::optional<uint64_t> bad_samples;
};

struct Cause {
  /// The test fails if these alone are taken from the bad profile. Hottest first.
  std::vector<Culprit> culprits;
  /// If false, skipped trials kept the search from narrowing these down, or from showing that they
  /// fail alone.
  bool is_exact = true;
};

struct Bisection {
  NameTable names;
  /// No function is in two.
  std::vector<Cause> causes;
  /// The bad profile with every culprit taken from the good one, which passed the test. Empty if
  /// that trial was skipped, so that more causes may be left.
  std::optional<Profile> repaired;
  /// With these, `repaired` has the very bytes that passed.
  WriteOptions write;
  /// The functions whose records differ between the two profiles.
  uint32_t differing = 0;
  uint32_t runs = 0;
  /// The part of `runs` whose outcomes came from BisectOptions::state.
  uint32_t resumed_runs = 0;
};

/// Either profile may be empty. It is an error, ErrorCode::Incompatible, if only one has probes or
/// contexts, if no function differs, or unless `good` passes and `bad` fails. For n functions that
/// differ, those checks take 2 runs, each culprit log2(n) + 1, and each cause one more.
SPROF_EXPORT Result<Bisection> bisect(const Source &good, const Source &bad, const TrialTest &test,
                                      const BisectOptions &options = {});

} // namespace sprof
