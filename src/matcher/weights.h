// Every weight and threshold of the matcher, with its unit and its reason. Changing one changes
// repaired profiles, so score the change with `./dev accuracy`. docs/matcher.md explains the terms.
//
// The units:
//
//   points      Evidence that an old function and a new one are the same. Points add up like
//               log-odds, and a pair needs kMinScore of them.
//   fit         The reward for pairing an old line or probe with a new one in an alignment.
//   share       A part of a whole, from 0 to 1.
//   doublings   A difference between two base-2 logarithms.
//   factor      A plain multiplier.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace sprof::matcher::weights {

/// A share that is compared with whole numbers, without rounding.
struct Fraction {
  size_t numerator;
  size_t denominator;

  constexpr bool is_reached(size_t part, size_t whole) const {
    return part * denominator >= whole * numerator;
  }
};

// ---- How much of the program is described (graph/) ----------------------------------------------

/// Share of all samples. If more than this lies in functions that are only declared, and in what
/// they call, the program is a part of the profiled one, whatever it claims.
inline constexpr double kMaxUndescribedShare = 0.05;

// ---- Whether a body fits in place (graph/body_fit.cpp, locations/wrapper.cpp) ------------------

/// Share of a new body's locations that an old body must fill to count as the same. A profile lacks
/// code that never ran, but a few short lines are a part of any body.
inline constexpr Fraction kMinFilledShare = {1, 2};
/// Share of an old body's locations that a new one must lack to be clearly another. The back end
/// makes up fewer.
inline constexpr Fraction kMinMissingShare = {1, 4};
/// Share of an old body's locations, and of its calls, that a function behind a wrapper must have.
inline constexpr Fraction kMinWrappedShare = {4, 5};
/// Locations that such a body needs if no call of it shows where it went.
inline constexpr size_t kMinWrappedPlainLines = 3;
/// New functions. One that calls more of them is no wrapper.
inline constexpr size_t kMaxNewCalleesOfWrapper = 8;

// ---- Telling two builds from two workloads (renames/signs_of_change.cpp) ------------------------

/// Signs of a change, and their share of the functions that both profiles have, that are more than
/// chance gives.
inline constexpr size_t kMinSigns = 5;
inline constexpr double kMinSignShare = 0.01;
/// Share of the samples that the newer profile lacks. If fewer signs explain this much, the two
/// workloads are alike, so a function that is missing would have been sampled.
inline constexpr double kMinExplainedShare = 0.5;
/// Share of its locations that a body must have in common with another to be the same.
inline constexpr Fraction kMinSameBodyShare = {4, 5};
/// Share of its samples that it must have in common too, if it has no calls to tell it by.
inline constexpr double kMinSameCountsShare = 0.8;

// ---- Recognising the program (result/other_program.cpp) -----------------------------------------

/// Share of the samples outside libraries. With less than this in the records of functions that the
/// program has, a profile is of another program. Even a rewritten one keeps a quarter.
inline constexpr double kMinRelatedShare = 0.15;
/// The same against a newer profile, whose workload may have run little of the same code.
inline constexpr double kMinRelatedShareOfProfiles = 0.03;
/// Share of an old function's callees that its successor must still call for its record to count.
inline constexpr double kMinKeptCallees = 0.25;
/// The same for `main`, which then settles the question alone, and must exceed this.
inline constexpr double kMinKeptCalleesOfMain = 0.5;

// ---- Accepting a rename (renames/search.cpp) ----------------------------------------------------

/// Points that a pair needs even if it has no rival. Shape, heat or a related name reaches it alone
/// only at its maximum.
inline constexpr float kMinScore = 4;
/// Points by which a pair must lead its rivals to win on its score alone. Less is rounding.
inline constexpr float kMinLead = 0.25F;

struct Threshold {
  float score; ///< Points that a pair needs.
  float lead;  ///< Points by which it must beat every other pair of either function.
};

/// The search goes down this list. Sure pairs come first because each one is evidence for others.
/// The last threshold settles ties, for pairs that have the evidence of a caller.
inline constexpr std::array<Threshold, 5> kThresholds = {
    {{9, 1.5F}, {7, 1}, {5.5F, 0.75F}, {kMinScore, kMinLead}, {kMinScore, 0}}};

/// Before those, for the functions whose bodies do not fit their names. An exact fit reaches it.
inline constexpr Threshold kMisfitThreshold = {7, 1.5F};

/// Points. A pair below this is too weak to spoil any other pair's lead, so it is not kept.
inline constexpr float kMinRivalScore = kMinScore - 1;
/// Points that the first rename needs if no caller or description supports it. Until then nothing
/// shows that the program has renames at all.
inline constexpr float kMinFirstRenameScore = 5.5F;
/// Points that a split or a join needs. It disturbs a match that is already made.
inline constexpr float kMinSplitOrJoinScore = 5.5F;

// ---- Evidence from names (renames/score.cpp) ----------------------------------------------------

/// Points for names that are equal under the learnt rules. That is enough on its own.
inline constexpr float kSameName = 8;
/// Points added if their decorations are equal too, which tells a constructor's variants apart.
inline constexpr float kSameNameDecorations = 2;
/// Points that equal names have at least, whatever their bodies: a rewrite is still the function.
/// Equal decorations add one more.
inline constexpr float kSameNameFloor = kMinScore + 1;
/// Points for a name that is the function's alias, or has a pass's suffix. There is no doubt of it.
inline constexpr float kRespelt = 20;
/// Points for a doubted name and its namesake, or any member of its family. Callers and bodies must
/// choose among those.
inline constexpr float kDoubtedName = 3;
/// Points added if the numbers are equal too, and again if the decorations are. Each is a lead only
/// at the lowest thresholds, when all other evidence has had its say.
inline constexpr float kKeptName = 0.3F;
/// Points if only the parameters differ. An overload looks the same, so it is short of kMinScore...
inline constexpr float kSameInstance = 3.5F;
/// ...and these points, for the share of words in common, decide.
inline constexpr float kSameInstanceWords = 1;
/// Points if template arguments differ too. Other instances of a template are common.
inline constexpr float kSamePath = 2;
/// Points for the squared share of words in common, which picks the nearest instance.
inline constexpr float kSamePathWords = 2;
/// Points if only the base name is equal. Unrelated classes share names such as `size`.
inline constexpr float kSameBase = 1.25F;
/// Points for the share of scopes in common, and for the squared share of words in common.
inline constexpr float kSameBaseScopes = 0.5F;
inline constexpr float kSameBaseWords = 1.5F;
/// Points for different base names with the same pairs of letters, as after a change of case.
inline constexpr float kSimilarBase = 2.5F;
/// Points for different base names whose scopes and other words all agree, as siblings' do.
inline constexpr float kSimilarBaseContext = 1;
/// Letters of a base name that are compared. More would make any two names look alike.
inline constexpr size_t kMaxLetters = 64;
/// Argument positions that tell a name's words apart. Later arguments count as in the last.
inline constexpr uint32_t kDistinctPositions = 4;
/// Share of letter pairs that unrelated identifiers have in common by chance. It earns nothing.
inline constexpr float kChanceLetterShare = 0.3F;
/// Share of letter pairs above which a person would call two base names alike.
inline constexpr float kReportedLetterShare = 0.6F;

// ---- Evidence from callers (renames/votes.cpp, renames/score.cpp) -------------------------------

/// Points if callers surely call the new function where they called the old. Votes never add up to
/// certainty, so this needs a little other evidence.
inline constexpr float kPosition = 4;
/// Strength, as a share, of a vote from a caller that was not edited, if the policy trusts those.
inline constexpr float kUneditedCallerVote = 1;
/// The same for a call that moved as far as a neighbouring line did, which confirms the alignment,
/// and for any other unedited caller.
inline constexpr float kMovedWithNeighbourVote = 0.7F;
/// The same for a call that was aligned on its own.
inline constexpr float kLoneCallVote = 0.42F;
/// Factor on a vote if several callees changed at its location, since any two of them may pair up.
inline constexpr float kAmbiguousVote = 0.6F;
/// Callees. Where more changed at one location, position says nothing about any of them.
inline constexpr size_t kMaxChangedCalleesAtSite = 16;
/// Share of the remaining doubt that a vote of full strength removes. One call can mislead.
inline constexpr float kVoteTrust = 0.8F;
/// Points if all callers of the old function call the new one anywhere. As many are taken off if
/// none does, although some lost a direct call.
inline constexpr float kCallers = 1;
/// Factor on those points for more than one common caller, which is far less likely to be chance.
inline constexpr float kSeveralCallers = 1.5F;
/// Points for an old function that has no samples of its own. Only a call target is at stake.
inline constexpr float kOnlyCallTarget = 1;

// ---- Evidence from callees (renames/score.cpp) --------------------------------------------------

/// Points for each doubling of the callees in common.
inline constexpr float kCallees = 2;
/// Points taken off for each doubling of the callees that only one function has...
inline constexpr float kMissingCallees = 1.5F;
/// ...up to this many doublings, so that a grown function can still be matched.
inline constexpr float kMaxMissingCalleeDoublings = 2;
/// Doublings of a callee's number of callers that halve its worth: `malloc` identifies nobody.
inline constexpr int kCalleeRarityDoublings = 3;
/// Factor on a callee that is common only in its base name, because it is not paired yet.
inline constexpr float kCalleeByBaseName = 0.7F;
/// Divisor of a surplus of unpaired callees, which may yet be paired with something.
inline constexpr int kUnpairedCalleeDivisor = 2;
/// Factor on a callee that only the new function has. The profile lacks calls that never ran.
inline constexpr float kNewOnlyCallee = 0.4F;
/// Factor on a callee that only the old function has, if the new body may lack calls.
inline constexpr float kOldOnlyCalleeOfIncomplete = 0.5F;
/// Share of callees in common from which they count as evidence in reports and objections.
inline constexpr float kReportedCalleeShare = 0.5F;

// ---- Evidence from bodies (renames/score.cpp) ---------------------------------------------------

/// Points at most for equal checksums, which earn one for each doubling of the function's size.
/// Small functions often have the same control-flow graph.
inline constexpr float kMaxChecksum = 5;
/// The same for code at the same line offsets, which is a weaker sign.
inline constexpr float kMaxShape = 4;
/// Points, in place of those two, if a doubted function fits exactly. Twins then tie, although one
/// may have more code that never ran.
inline constexpr float kExactFit = kMaxChecksum;
/// Share of line offsets in common from which they count as evidence in reports and objections.
inline constexpr float kReportedShapeShare = 0.75F;
/// Points, in place of those if they are fewer, for each doubling of the size of described code
/// that does the same...
inline constexpr float kContent = 2.25F;
/// ...less these, because many small functions do the same...
inline constexpr float kChanceContent = 1.25F;
/// ...and at most these, which are enough for a rename on their own.
inline constexpr float kMaxContent = 7;
/// Share of the blocks that must be unedited for that.
inline constexpr float kMinContentShare = 0.6F;
/// Blocks. Among fewer, that share can agree by chance, and so all must.
inline constexpr size_t kMinBlocksOfEditedContent = 6;
/// Points taken off for each doubling by which the sizes differ more than is allowed below.
inline constexpr float kSizeMisfit = 1;
/// Locations added to both sizes, so that one line more in a tiny function is no doubling.
inline constexpr float kSizeSmoothing = 2;
/// Doublings by which the old body may be larger for free. A profile has few lines that code lacks.
inline constexpr float kFreeShrinking = 0.3F;
/// The same if the new body may lack locations.
inline constexpr float kFreeShrinkingOfIncomplete = 1;
/// Doublings by which the new body may be larger for free. A profile lacks code that never ran.
inline constexpr float kFreeGrowth = 1.2F;
/// Points, besides those for names, that link two unrelated names without any caller, if the policy
/// allows that at all.
inline constexpr float kMinScoreOfBodyAlone = 4.5F;
/// Points from their bodies that two functions need if each profile has one as the only target of a
/// call, and if the call has more targets and so is surely indirect.
inline constexpr float kMinBodyScoreOfSoleTarget = 1;
inline constexpr float kMinBodyScoreOfIndirectTarget = 2.5F;

// ---- Evidence from heat, between two profiles (renames/score.cpp) -------------------------------

/// Points for having the same share of all samples.
inline constexpr float kHeat = 1;
/// Doublings between the two shares at which those points have fallen to none.
inline constexpr float kHeatTolerance = 4;
/// Doublings below the whole profile. Few functions are hotter, so such heat narrows the choice.
inline constexpr float kNotableHeat = -16;
/// Doublings above kNotableHeat that earn one more point, and the most points that they earn.
inline constexpr float kHeatDoublingsPerPoint = 3;
inline constexpr float kMaxHeatBonus = 3;

// ---- Choosing candidates (renames/candidates.cpp, similar_names.cpp) ----------------------------

/// Locations. A smaller body has the same line offsets as too many others.
inline constexpr size_t kMinDistinctiveLines = 4;
/// Functions. The callers or callees of a function with more are not looked through.
inline constexpr size_t kMaxNeighbours = 256;
/// Divisor of the candidate limit. If all neighbours together are too many, only functions with
/// this much fewer contribute theirs.
inline constexpr size_t kCrowdedNeighboursDivisor = 8;
/// Strength of a vote that makes a search for rivals needless. One unedited caller reaches it,
/// if the policy trusts those.
inline constexpr float kDecisiveVote = 0.75F;
/// Doublings by which an old function may be colder than the hottest new ones and still meet them.
inline constexpr float kHotCandidateSlack = 1;
/// Share of words that a name with the same base must exceed for its record to be worth loading.
inline constexpr float kMinWordShareToLoad = 0.5F;

// ---- Learning rules (renames/name_edits.cpp, renames/name_rules.cpp) ----------------------------

/// Renames that must show an edit before it is a rule. One could be that function's own change.
inline constexpr uint64_t kMinRuleSupport = 2;
/// The same for a prefix or suffix, which is only a guess at where a word divides.
inline constexpr uint64_t kMinAffixSupport = 3;
/// Letters that two base names must share, and the divisor of the shorter name's length that they
/// must share as well, before the rest counts as a prefix or suffix.
inline constexpr size_t kMinSharedLetters = 3;
inline constexpr size_t kSharedLettersDivisor = 3;

// ---- Aligning locations (locations/align.cpp, locations/sequence.cpp) ---------------------------

/// Fit of two lines without calls. It is below the cost of a shift, so one alone moves nothing.
inline constexpr float kPlainFit = 0.8F;
/// Fit of two calls to the same function: the surest anchor there is.
inline constexpr float kSameCalleeFit = 4;
/// Fit if the old callee is unpaired but has the new one's base name.
inline constexpr float kSameBaseNameFit = 3;
/// Fit of any old call with an indirect one, which can go anywhere.
inline constexpr float kIndirectFit = 2;
/// Fit of two unpaired callees. This is how renames get their votes.
inline constexpr float kUnpairedCalleesFit = 1.75F;
/// Fit of calls to different known functions. The line may have been edited.
inline constexpr float kOtherCalleeFit = 0.5F;
/// Factor on each further agreeing call of a line, which says less than the first.
inline constexpr float kFurtherCall = 0.5F;
/// Fit of an old call with a line that has none.
inline constexpr float kCallGoneFit = -1;
/// Fit of an old line without calls and a new one with. The call may never have run.
inline constexpr float kCallAppearedFit = -0.25F;
/// Fit of a call's probe with a block's probe. Nothing else can make up for it.
inline constexpr float kImpossibleFit = -100;
/// Fit gained for each discriminator in common and lost for each that is gone, and the most that
/// are counted. They show that a line has several blocks, as a `for` has.
inline constexpr float kDiscriminatorFit = 0.4F;
inline constexpr float kDiscriminatorMisfit = 0.4F;
inline constexpr int kMaxDiscriminatorsCounted = 3;
/// Fit gained by pairing the first lines, or the last: most edits keep the entry and the return.
inline constexpr float kEndsFit = 1;
/// Factor added to the fit of the hottest line, and less to others, since its place matters most.
inline constexpr float kHotLineBonus = 0.5F;

/// Fit lost whenever the distance between old and new offsets changes, so that code moves in runs.
inline constexpr float kShiftCost = 1;
/// Fit lost besides for each doubling of that change. Small edits are more common than large ones.
inline constexpr float kShiftCostPerDoubling = 0.25F;

// ---- Checking counts against the control-flow graph (locations/counts.cpp) ----------------------

/// Samples, plus a share of the entry count. Smaller differences between counts are sampling noise.
inline constexpr double kNoiseSamples = 4;
inline constexpr float kNoiseShareOfEntry = 0.03F;
/// Doublings by which a count may miss its expected range for free. Each further one costs a fit
/// of 1...
inline constexpr float kCountSlack = 0.5F;
/// ...up to this fit, which is less than a common callee earns.
inline constexpr float kMaxCountMisfit = 2.5F;
/// Fit gained by a count that is what the graph says it must be.
inline constexpr float kExactCountFit = 0.5F;
/// Factor. A count that is this many times what could flow into its block was misplaced.
inline constexpr double kMaxCountExcess = 3;

// ---- Telling edited functions from unchanged ones (locations/unchanged.cpp, result/) ------------

/// Fit that moving lines must gain over leaving them, if something else shows an edit.
inline constexpr float kMinGainIfEdited = 0.4F;
/// Fit that it must gain otherwise, plus a share of the fit that the lines have where they are. The
/// back end makes up locations, so even a fresh profile can be made to fit a little better.
inline constexpr float kMinGain = 3;
inline constexpr float kMinGainShare = 0.25F;
/// Lines, and share of all lines, that must have no place before that alone shows an edit.
inline constexpr size_t kMinMisfitLines = 4;
inline constexpr Fraction kMinMisfitShare = {1, 3};
/// Lines for each shift, and share of all lines, that must move for it to look like an insertion.
inline constexpr size_t kMinLinesPerShift = 2;
inline constexpr Fraction kMinMovedShare = {1, 3};
/// Share of the new lines that the old ones must fill for a function to count as merely shifted.
inline constexpr Fraction kMinShiftedShare = {3, 4};
/// Functions, and share of all functions. If as many were clearly edited, a small misfit in another
/// is more likely an edit too than the work of the back end.
inline constexpr size_t kMinEditedFunctions = 5;
inline constexpr double kMinEditedShare = 0.05;
/// Share of a function's sampled calls that may lie where the code has no such call while it still
/// counts as fresh. A sampler misattributes a few.
inline constexpr double kMaxMisplacedCallShare = 0.02;
/// Targets. A profiler can list this many, without samples, beside the callee of a direct call.
inline constexpr size_t kMaxSpuriousTargets = 8;

// ---- Code that moved into a helper (locations/extraction.cpp) -----------------------------------

struct ExtractionThreshold {
  float locations; ///< That the helper must take over.
  float share;     ///< Of the helper's own locations that these must fill.
};

/// Plain lines fit anywhere, so they need a longer run than lines with a call in common.
inline constexpr ExtractionThreshold kExtractionWithoutCall = {3, 0.5F};
inline constexpr ExtractionThreshold kExtractionWithCall = {2, 0.25F};

// ---- Aligning probes by control flow (locations/flow_fit.cpp, locations/by_flow.cpp)
// -------------

/// Calls for each probe. With more, the calls are better anchors than the counts.
inline constexpr Fraction kFewCalls = {1, 10};
/// Probes. An edit seldom leaves a farther neighbour at the distance that it had.
inline constexpr int64_t kMaxNeighbourDistance = 8;
/// Edges. A block with more is a dispatcher, and most of its neighbours are far away.
inline constexpr size_t kMaxCheckedEdges = 12;
/// Factor by which a count may exceed what flows in or out before it costs a fit of 1 a doubling...
inline constexpr float kFreeFlowExcess = 1.3F;
/// ...up to this fit.
inline constexpr float kMaxFlowMisfit = 2;
/// Share by which two sums may differ, besides their sampling error, and still be equal.
inline constexpr float kFlowTolerance = 0.05F;
/// Fit of a count that equals a neighbour's, and of one that is the sum of several, which is rarer.
inline constexpr float kEqualFlowFit = 0.7F;
inline constexpr float kSummedFlowFit = 2;
/// Share of a function's counts by which an alignment by flow must fit its edges better.
inline constexpr double kMinFlowGain = 0.05;
/// Share of the counts. If the best alignment contradicts the edges by more, it is not used...
inline constexpr double kMaxContradictedShare = 0.5;
/// ...in a function with this many probes. In a smaller one, a single count can be that share.
inline constexpr size_t kMinDistrustedProbes = 64;

// ---- Pairing described blocks (locations/blocks.cpp, locations/moved_code.cpp) ------------------

/// Edges that a block's widest signature reaches across.
inline constexpr size_t kSignatureRadius = 4;
/// Neighbours on one side from which a block is a dispatcher, whose signature leaves them out.
inline constexpr size_t kDispatcherEdges = 6;
/// Blocks. Among more, a block's own 8 bits are often unique on both sides by chance.
inline constexpr size_t kMaxBlocksForBareHash = 30;
/// Share of the old blocks that must be unedited before others are paired by their place alone.
inline constexpr Fraction kMinUneditedShare = {3, 5};
/// Fit of two lines that their blocks have paired. It outweighs any shift.
inline constexpr float kPinnedFit = 6;
/// Blocks, and share of a helper's blocks, that must be unedited and adjoin another such block for
/// code to count as moved into or out of it.
inline constexpr size_t kMinMovedBlocks = 2;
inline constexpr Fraction kMinMovedBlockShare = {1, 3};

// ---- Following the call graph (result/follow_calls.cpp) -----------------------------------------

/// Share of a function's lost calls. If new calls replace more, the rest is an estimate's error.
inline constexpr double kMaxReplacedShare = 0.8;
/// Calls. What a new call adds to the functions below it is followed this deep.
inline constexpr int kMaxGainDepth = 16;
/// Calls. A smaller entry count is mostly sampling noise, and would mark the function as cold.
inline constexpr double kMinEntryCount = 10;

// ---- Bounds on work, besides those of MatchLimits. Ordinary code stays below them ---------------

/// Times that rules are learnt again at one threshold.
inline constexpr int kMaxLearningRounds = 4;
/// Rounds of splits and joins. Each can lead to more, one call deeper.
inline constexpr int kMaxSplitOrJoinRounds = 8;
/// Rounds of loading records for one module. Each follows renames at least one call deeper.
inline constexpr int kMaxLoadingRounds = 32;
/// The most contexts that are loaded of a function that may have been renamed.
inline constexpr size_t kContextsToJudgeBy = 1024;
/// Times that the search aligns one pair, and all those alignments together as a factor on
/// MatchLimits::max_alignment_cells.
inline constexpr size_t kMaxAlignmentsPerPair = 64;
inline constexpr size_t kAlignmentBudget = 4;
/// Share of the indexed functions that must still be unpaired, or the candidate index is rebuilt.
inline constexpr Fraction kMinLiveIndexShare = {7, 8};
/// Prefix and suffix rules, each of which is tried on every name.
inline constexpr size_t kMaxAffixRules = 16;
/// Callees of one line that an alignment looks at. An indirect call can have thousands of targets,
/// and the hottest few identify it.
inline constexpr size_t kMaxCalleesPerLine = 8;
/// Successors of one split callee that an alignment looks at.
inline constexpr size_t kMaxSuccessorsPerCallee = 8;
/// Offsets by which an alignment looks around for a path at nearly the same distance.
inline constexpr int64_t kNearShifts = 2;
/// Lines in the narrowest band of a function that is too large to align in full.
inline constexpr size_t kMinBand = 8;
/// Calls in the longest run that may serve as an anchor for that band.
inline constexpr size_t kMaxAnchorCalls = 32;
/// Anchors for each line that make a search for longer runs needless.
inline constexpr Fraction kEnoughAnchors = {1, 8};
/// Share of anchors that must be in order. Runs that agree by chance are scattered.
inline constexpr Fraction kMinOrderedAnchors = {1, 8};
/// Blocks. Analysing a larger control-flow graph can take quadratic time.
inline constexpr size_t kMaxFlowBlocks = 1 << 13;

} // namespace sprof::matcher::weights
