// What recordings say about one binary, before anything is known of its code.
//
// Places are offsets in the binary's file, which are the same in every process, wherever it was
// loaded. Each array is sorted by its places and holds each of them once. Nothing here has been
// checked against the code: a place need not start an instruction, and a range may be impossible.
#pragma once

#include "sprof/generate.h"

#include <cstdint>
#include <vector>

namespace sprof::recording {

using FileOffset = uint64_t;

/// Stands for any place that is not in the binary.
inline constexpr FileOffset kOutside = ~FileOffset{0};

/// How often something happened between two places.
struct PairCount {
  FileOffset from = 0;
  FileOffset to = 0;
  uint64_t count = 0;

  friend bool operator==(const PairCount &, const PairCount &) = default;
};

/// The samples that stopped the program at one instruction.
struct SampleCount {
  FileOffset offset = 0;
  uint64_t samples = 0;

  friend bool operator==(const SampleCount &, const SampleCount &) = default;
};

/// A recording with branch records gives `ranges` and `branches`, and any other the rest.
struct AddressCounts {
  /// Code that ran with no branch taken, from the target of one branch record to the source of the
  /// next. Both ends are in the binary, and `to` is the start of the last instruction.
  std::vector<PairCount> ranges;
  /// Taken branches whose target is in the binary. `from` may be kOutside.
  std::vector<PairCount> branches;

  std::vector<SampleCount> samples;
  /// Neighbouring frames of call stacks, both in the binary. `from` is the caller's return address,
  /// `to` is where the callee stood, and `count` is in samples.
  std::vector<PairCount> calls;

  RecordingReport report;
};

} // namespace sprof::recording
