#include "sprof/summary.h"

#include "profile/access.h"
#include "profile/batch.h"
#include "profile/counts.h"
#include "profile/summary_builder.h"
#include "support/containers/groups.h"
#include "support/containers/runs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <numeric>

namespace sprof {
namespace {

// Those that LLVM writes.
constexpr std::array<uint32_t, 16> kCutoffs = {10000,  100000, 200000, 300000, 400000, 500000,
                                               600000, 700000, 800000, 900000, 950000, 990000,
                                               999000, 999900, 999990, 999999};
// Counts below this are tallied in an array, which stays in the cache. The others are listed.
constexpr uint64_t kSmallCounts = 1 << 12;

// Large counts are sorted only roughly, into 16 classes for each power of 2. The leading bits of a
// float are such a class.
constexpr size_t size_class(uint64_t count) {
  constexpr unsigned kIgnoredMantissaBits = 19;
  return std::bit_cast<uint32_t>(static_cast<float>(count)) >> kIgnoredMantissaBits;
}
constexpr size_t kSizeClasses = size_class(std::numeric_limits<uint64_t>::max()) + 1;

Wide sum_of(std::span<const uint64_t> counts) {
  return std::accumulate(counts.begin(), counts.end(), Wide{0});
}

/// Takes all counts, the largest first, and makes an entry as their sum reaches each cutoff.
class CutoffFinder {
public:
  explicit CutoffFinder(Wide total) : total_(total) { take(0, 0); }

  /// Equal counts are taken together.
  void take(uint64_t count, uint64_t occurrences) {
    sum_ += Wide{count} * occurrences;
    taken_ += occurrences;
    while (reaches_cutoff(sum_))
      entries_.push_back(
          {.cutoff = kCutoffs[entries_.size()], .min_count = count, .num_counts = taken_});
  }

  /// Takes the next largest counts, in any order. They are sorted only if a cutoff is among them.
  void take_unsorted(std::span<const uint64_t> counts) {
    if (Wide sum = sum_ + sum_of(counts); !reaches_cutoff(sum)) {
      sum_ = sum;
      taken_ += counts.size();
      return;
    }
    std::vector<uint64_t> sorted(counts.begin(), counts.end());
    std::ranges::sort(sorted, std::greater());
    for_each_run(sorted, std::identity(),
                 [&](std::span<const uint64_t> equal) { take(equal[0], equal.size()); });
  }

  const std::vector<SummaryEntry> &entries() const { return entries_; }

private:
  // Whether `sum` is at least the next cutoff's share of the total, rounded down.
  bool reaches_cutoff(Wide sum) const {
    return entries_.size() < kCutoffs.size() &&
           (sum + 1) * kCutoffScale > total_ * kCutoffs[entries_.size()];
  }

  Wide total_;
  Wide sum_ = 0;
  uint64_t taken_ = 0;
  std::vector<SummaryEntry> entries_;
};

} // namespace

Thresholds Summary::thresholds() const {
  constexpr Thresholds kDefaults;
  return {hot_threshold().value_or(kDefaults.hot), cold_threshold().value_or(kDefaults.cold)};
}

std::optional<SummaryEntry> Summary::entry_for(uint32_t cutoff) const {
  for (const SummaryEntry &entry : entries)
    if (entry.cutoff >= cutoff)
      return entry;
  return std::nullopt;
}

std::optional<uint64_t> Summary::hot_threshold(uint32_t cutoff) const {
  std::optional<SummaryEntry> entry = entry_for(cutoff);
  return entry ? std::optional(entry->min_count) : std::nullopt;
}

std::optional<uint64_t> Summary::cold_threshold(uint32_t cutoff) const {
  return hot_threshold(cutoff);
}

void SummaryBuilder::Histogram::add(Function function) {
  functions++;
  max_head = std::max(max_head, function.head());
  // With no attributes, no inlinee can be marked as counted elsewhere.
  if (data_of(function).extras == nullptr)
    add_lines(function.all_lines());
  else
    add_node(function.root());
}

void SummaryBuilder::Histogram::add_node(Node node) {
  add_lines(node.lines());
  for (Node inlinee : node.inlinees())
    if ((inlinee.attributes() & kAlsoInBaseProfile) == 0)
      add_node(inlinee);
}

void SummaryBuilder::Histogram::add_lines(std::span<const Line> lines) {
  small.resize(kSmallCounts + 1);
  // Whether a count is large cannot be predicted, so each is stored both ways.
  uint64_t *next = large.claim(lines.size());
  for (const Line &line : lines) {
    uint64_t count = line.count;
    small[std::min(count, kSmallCounts)]++;
    *next = count;
    next += count >= kSmallCounts;
  }
  large.set_end(next);
}

SummaryBuilder::SummaryBuilder(const Source &source, const SummaryOptions &options)
    : source_(source), threads_(worker_count(source.function_count(), options.threads)),
      merges_contexts_(options.merge_contexts && source.traits().context_sensitive),
      histograms_(threads_), contexts_(merges_contexts_ ? source.function_count() : 0) {}

void SummaryBuilder::add(Function function, FunctionIndex index, unsigned worker) {
  if (merges_contexts_)
    contexts_[index_of(index)] = {function.name(), index};
  else
    histograms_[worker].add(function);
}

// Each range of contexts takes the functions whose first context lies in it.
Result<void> SummaryBuilder::add_merged_contexts() {
  std::ranges::sort(contexts_);
  auto starts_function = [&](size_t i) {
    return i == 0 || i == contexts_.size() || contexts_[i].first != contexts_[i - 1].first;
  };
  std::vector<FunctionBuilder> scratch(threads_);
  std::vector<FunctionBuilder> sums(threads_);
  return parallel_ranges(contexts_.size(), kFunctionsPerTask, threads_,
                         [&](size_t i, size_t end, unsigned worker) -> Result<void> {
                           while (i < end && !starts_function(i))
                             i++;
                           FunctionBuilder &sum = sums[worker];
                           while (i < end) {
                             sum.start(contexts_[i].first);
                             do {
                               if (i % kFunctionsPerTask == 0)
                                 announce_reads(source_, i, contexts_.size(),
                                                [&](size_t at) { return contexts_[at].second; });
                               SPROF_TRY(Function context,
                                         source_.read(contexts_[i].second, scratch[worker]));
                               sum.add(context);
                             } while (!starts_function(++i));
                             histograms_[worker].add(sum.finish());
                           }
                           return {};
                         });
}

Result<Summary> SummaryBuilder::finish() {
  SPROF_CHECK(add_merged_contexts());
  Summary summary;
  std::vector<uint64_t> small(kSmallCounts);
  Wide total = 0;
  for (const Histogram &histogram : histograms_) {
    summary.num_functions += histogram.functions;
    summary.max_function_count = std::max(summary.max_function_count, histogram.max_head);
    for (size_t count = 0; count + 1 < histogram.small.size(); count++)
      small[count] += histogram.small[count];
    for (uint64_t count : histogram.large)
      summary.max_count = std::max(summary.max_count, count);
    summary.num_counts += histogram.large.size();
    total += sum_of(histogram.large);
  }
  for (uint64_t count = 0; count < small.size(); count++) {
    if (small[count] != 0)
      summary.max_count = std::max(summary.max_count, count);
    summary.num_counts += small[count];
    total += Wide{count} * small[count];
  }
  summary.total_count = saturated(total);

  Groups<uint64_t> large(kSizeClasses, [&](auto &&place) {
    for (const Histogram &histogram : histograms_)
      for (uint64_t count : histogram.large)
        place(size_class(count), count);
  });
  CutoffFinder finder(total);
  for (size_t above = kSizeClasses; above != 0; above--)
    finder.take_unsorted(large[above - 1]);
  for (uint64_t above = kSmallCounts; above != 0; above--)
    finder.take(above - 1, small[above - 1]);
  summary.entries = finder.entries();
  return summary;
}

Result<Summary> compute_summary(const Source &source, const SummaryOptions &options) {
  SPROF_CHECK(source.prepare(options.threads));
  SummaryBuilder builder(source, options);
  SPROF_CHECK(for_each_function(source, options.threads,
                                [&](Function function, FunctionIndex index, unsigned worker) {
                                  builder.add(function, index, worker);
                                }));
  return builder.finish();
}

Result<Summary> summary_of(const Source &source, unsigned threads) {
  if (std::optional<Summary> stored = source.stored_summary())
    return *std::move(stored);
  return compute_summary(source, {.threads = threads});
}

} // namespace sprof
