// Turns counts by address into counts by source location.
#pragma once

#include "binary/binary.h"
#include "recording/profile/execution_counts.h"
#include "sprof/profile.h"
#include "sprof/result.h"

#include <cstdint>
#include <string>
#include <vector>

namespace sprof::recording {

struct ProfileOptions {
  /// List every function of the binary, so that the compiler can tell cold code from new code.
  bool symbol_list = false;
  /// Store a description of each function's code. Only extended binary can hold them, so a profile
  /// for GCC has none.
  bool describe = true;
};

/// What became of ExecutionCounts::ranges, as sums of their counts.
struct RangeAccount {
  uint64_t used = 0;
  /// In code that has no lines or probes, such as the PLT or a library built without them.
  uint64_t without_locations = 0;
  /// Ranges that cannot have run: backwards, out of a function, or over a jump.
  uint64_t impossible = 0;
};

struct MadeProfile {
  Profile profile;
  /// What the compiler of most of the counts reads: Gcov for GCC, and otherwise ExtBinary.
  Format format = Format::ExtBinary;
  RangeAccount ranges = {};
  /// Sentences about the binary, each with its cure.
  std::vector<std::string> warnings = {};
};

/// Decodes only the functions that `counts` mention. It is an error, with the cure, if their debug
/// information is such that the compiler would find none of them in the profile.
Result<MadeProfile> make_profile(binary::Binary &binary, const ExecutionCounts &counts,
                                 const ProfileOptions &options = {});

} // namespace sprof::recording
