// The constants of the inference from a timer. They were chosen on seven of the programs in
// bench/stale; bench/stale/timer.py scores a change, and docs/generating.md names the seven.
#pragma once

namespace sprof::recording::weights {

// The time that an instruction takes, where a plain one takes 1.
inline constexpr double kLoadCost = 1.9;
/// Nothing waits for a store.
inline constexpr double kStoreCost = 0.4;
/// Added for each cycle of latency after the first. Most of it overlaps with other work.
inline constexpr double kCostPerCycle = 0.1;
/// Of reaching a block's first instruction: by a branch, or by a call.
inline constexpr double kBranchCost = 0.7;
inline constexpr double kCallCost = 2;

/// An instruction has stalled if it has this many times the samples that its block's count
/// explains, plus a few that chance may give.
inline constexpr double kStallFactor = 30;
inline constexpr double kStallAllowance = 3;
/// A block's estimate is raised to this power, since the highest estimates are the likeliest to
/// come from slow code and not from frequent code.
inline constexpr double kShrinkage = 0.93;
/// Added to each block's samples at the start, since a count of 0 cannot be scaled.
inline constexpr double kStartingSamples = 0.5;
/// A block with fewer samples than this, which must run as often as a neighbour, starts from at
/// least a share of the neighbour's estimate.
inline constexpr unsigned kFewSamples = 10;
inline constexpr double kLiftedShare = 0.5;

// How firmly a count holds to its estimate. A block's weight is its cost.
inline constexpr double kEdgeWeight = 0.4;
inline constexpr double kOtherCallersWeight = 1;
/// Direct calls that give one in this many of a function's estimated entries are as likely as not
/// to be its only calls.
inline constexpr double kDirectCallTrust = 50;

/// The share of a block's next estimate that comes from the last fit, and not from its samples.
inline constexpr double kFitShare = 0.5;
inline constexpr unsigned kRounds = 8;
inline constexpr unsigned kSweepsPerRound = 60;

/// A sample stands for one run of this many instructions, which is about what lies between two
/// taken branches. So a count says how many observations it rests on, as with branch records.
inline constexpr double kInstructionsPerSample = 8;

} // namespace sprof::recording::weights
