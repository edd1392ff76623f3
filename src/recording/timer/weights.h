#pragma once
namespace sprof::recording::weights {
inline double kLoadCost = 0.9, kCostPerCycle = 0.1, kBranchCost = 1, kCallCost = 2, 
 kStallFactor = 30, kStallAllowance = 3, kEdgeWeight = 1, kOtherCallersWeight = 0.5, kDirectCallTrust = 50, kFitShare = 0.5, kUnsampledBlock = 0.5, kWeightPower = 1, kRounds = 8, kSweeps = 60, kG=0, kP=0, kL=0;
inline constexpr double kInstructionsPerSample = 8;
}
