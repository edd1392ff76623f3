#pragma once
namespace sprof::recording::weights {
inline double kLoadCost = 0.5, kStoreCost = 0.3, kCostPerCycle = 0.1, kBranchCost = 0.3,
              kCallCost = 1, kIndirectCost = 1, kBlockCost = 1, kStallFactor = 6,
              kStallAllowance = 3, kFirstShare = 1, kEdgeWeight = 0.3, kOtherCallersWeight = 0.5,
              kDirectCallTrust = 10, kFitShare = 0.3, kUnsampledBlock = 0.1, kWeightPower = 1,
              kRounds = 6, kSweeps = 30, kNopCost = 0.5, kReturnCost = 1;
inline constexpr double kInstructionsPerSample = 8;
} // namespace sprof::recording::weights
