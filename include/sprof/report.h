// Answers to questions about one profile, as plain data. Here "samples" are sums of line counts,
// which unlike stored totals always add up. An inlinee that is marked kAlsoInBaseProfile is counted
// there, and not again. Lists are hottest first, and ties are in name order.
// Every NameId here indexes the names() of the source that was asked about.
#pragma once

#include "sprof/export.h"
#include "sprof/source.h"
#include "sprof/writer.h"

#include <cstdint>
#include <span>
#include <vector>

namespace sprof {

/// The samples of one function: its record or contexts, and all its inlined copies.
struct FunctionSamples {
  NameId name = {};
  uint64_t own = 0;     ///< On its own lines.
  uint64_t inlined = 0; ///< The part of `own` that is in inlined copies.
  uint64_t total = 0;   ///< `own`, and all that is inlined in it or has it in its context.
  uint64_t copies = 0;  ///< Inlined copies.
};

/// The code of one temperature. A function is as hot as its hottest line.
struct Heat {
  uint64_t functions = 0;
  uint64_t lines = 0;
  uint64_t samples = 0;
};

/// A sampled count n is uncertain by about its square root, so below this by a third or more.
inline constexpr uint64_t kTrustedCount = 10;

struct SPROF_EXPORT Survey {
  uint64_t samples = 0;
  uint64_t records = 0;   ///< Top-level functions or contexts.
  uint64_t functions = 0; ///< Distinct functions with a record or an inlined copy.
  uint64_t inlinees = 0;
  uint64_t lines = 0;
  uint64_t targets = 0;
  uint32_t max_inline_depth = 0;

  /// The compiler's thresholds: hot at or above the first, else cold at or below the second.
  uint64_t hot_threshold = 0;
  uint64_t cold_threshold = 0;
  Heat hot;
  Heat warm;
  Heat cold;
  /// Samples on lines whose count is below kTrustedCount.
  uint64_t thin_samples = 0;

  std::vector<FunctionSamples> hottest;

  /// Whether chance decides what is hot, because the hot threshold is below kTrustedCount. Counts
  /// that were scaled up by a weight look better than they are.
  bool too_few_samples() const { return hot_threshold < kTrustedCount; }
};

struct SurveyOptions {
  /// The length of Survey::hottest.
  size_t top = 10;
  /// Ranks by FunctionSamples::total instead of own.
  bool by_total = false;
  unsigned threads = 1;
};

SPROF_EXPORT Result<Survey> survey(const Source &source, const SurveyOptions &options = {});

/// The calls from one place to one callee, over all copies and contexts of the caller.
struct CallSite {
  NameId caller = {};
  Location location;
  NameId callee = {};
  uint64_t calls = 0;           ///< That were not inlined.
  uint64_t inlined_calls = 0;   ///< The head estimates of the copies inlined here.
  uint64_t inlined_samples = 0; ///< In those copies, and all that is inlined in them.
  uint64_t copies = 0;          ///< The number of those copies.

  uint64_t all_calls() const { return saturating_add(calls, inlined_calls); }
};

struct FunctionCalls {
  std::vector<CallSite> callers; ///< Those that have calls that were not inlined.
  std::vector<CallSite> inlined; ///< By `inlined_samples`.
  std::vector<CallSite> callees;
};

/// The calls to and from any of `functions`.
SPROF_EXPORT Result<FunctionCalls> calls_of(const Source &source, std::span<const NameId> functions,
                                            unsigned threads = 1);

/// The sites where calls that were not inlined reach `min_calls`, such as the hot threshold.
SPROF_EXPORT Result<std::vector<CallSite>> hot_calls(const Source &source, uint64_t min_calls,
                                                     unsigned threads = 1);

/// A call with several targets. One with a single target looks like a direct call in a profile.
struct IndirectCall {
  CallSite dominant;
  uint64_t calls = 0; ///< To all targets, inlined or not.
  uint32_t targets = 0;
};

/// The indirect calls at which one target takes at least `min_share`, from 0 to 1, of the calls.
SPROF_EXPORT Result<std::vector<IndirectCall>>
dominated_calls(const Source &source, double min_share, unsigned threads = 1);

/// The bytes that a function's records take in uncompressed extended binary.
struct FunctionBytes {
  NameId name = {};
  uint64_t records = 0; ///< With its inlinees, their metadata, and its contexts.
  uint64_t names = 0;   ///< Each name's bytes are divided among the records that mention it.
  uint64_t samples = 0;

  uint64_t bytes() const { return records + names; }
};

/// One for each function that has a record, largest first.
SPROF_EXPORT Result<std::vector<FunctionBytes>> function_bytes(const Source &source,
                                                               unsigned threads = 1);

/// Names that have a record or an inlined copy, in any version.
struct DescribedFunctions {
  uint64_t described = 0; ///< Those with a description of at least one version.
  uint64_t all = 0;
};

/// Empty, with no function read, if `source` has no descriptions.
SPROF_EXPORT Result<std::optional<DescribedFunctions>> count_described(const Source &source,
                                                                       unsigned threads = 1);

struct FoldOptions {
  bool demangle = true;
  unsigned threads = 1;
  uint64_t max_function_text_bytes = kMaxFunctionTextBytes;
};

/// Writes the input of flame-graph viewers: for each node with samples on its own lines, a line
/// "caller;function;inlinee COUNT". Names are printable(), with `;` as `\x3b`.
SPROF_EXPORT Result<void> write_folded(const Source &source, const ByteSink &sink,
                                       const FoldOptions &options = {});

} // namespace sprof
