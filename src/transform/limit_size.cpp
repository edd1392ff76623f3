// Finds how many of the hottest functions fit a size.
//
// LLVM writes the profile again and again with fewer functions, and its steps are kept wherever the
// output can equal its own. With compression they take many times as long as one write. There, a
// model of the size says where to cut, so that usually one trial is compressed, and is kept for the
// write that follows.
#include "profile/counts.h"
#include "sprof/transform.h"
#include "transform/selection.h"
#include "writer/size_trials.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

namespace sprof {
namespace {

class Trial final : public Selection, public CompressionCache {
public:
  Trial(const Source &source, std::span<const FunctionIndex> functions, const WriteOptions &options)
      : Selection(source, {functions.begin(), functions.end()}, options.keep_summary) {}
};

Result<uint64_t> written_size(const Source &source, const WriteOptions &options) {
  auto discard = [](std::string_view) { return Result<void>(); };
  SPROF_TRY(WriteReport written, write_to(source, discard, options));
  return written.bytes;
}

// Each search returns null if not even the hottest function fits.

Result<View> search_as_llvm(const Source &source, std::span<const FunctionIndex> hottest,
                            uint64_t max_bytes, const WriteOptions &options) {
  size_t count = hottest.size();
  do {
    View view = std::make_unique<Trial>(source, hottest.first(count), options);
    SPROF_TRY(uint64_t bytes, written_size(*view, options));
    if (bytes <= max_bytes)
      return view;
    // Cold functions are small, so more of them must go than the ratio of the sizes suggests.
    double ratio = static_cast<double>(max_bytes) / static_cast<double>(bytes);
    auto estimate = static_cast<size_t>(std::llround(static_cast<double>(count) * ratio * ratio));
    size_t one_fewer = std::max<size_t>(count, 1) - 1;
    count = std::min(estimate, one_fewer);
  } while (count > 0);
  return View();
}

// By a number of the hottest functions, a figure that the size of their file is roughly in
// proportion to.
Result<std::vector<double>> model_sizes(const Source &source,
                                        std::span<const FunctionIndex> hottest, unsigned threads) {
  // Typical compressed bytes, with what the tables and the index add.
  constexpr double kBytesPerFunction = 20;
  constexpr double kBytesPerItem = 2.5;
  constexpr double kBytesPerName = 10;
  constexpr double kBytesPerNameByte = 0.1;

  std::vector<double> sizes(hottest.size() + 1);
  // By name, the fewest functions that mention it, or 0.
  std::vector<std::atomic<uint32_t>> first_counts(source.names().size());
  Selection in_order(source, {hottest.begin(), hottest.end()});
  SPROF_CHECK(for_each_function(in_order, threads, [&](Function function, FunctionIndex index) {
    uint32_t count = index_of(index) + 1;
    sizes[count] = kBytesPerFunction + (kBytesPerItem * static_cast<double>(count_items(function)));
    function.for_each_name([&](NameId id) {
      std::atomic<uint32_t> &first = first_counts[index_of(id)];
      uint32_t known = first;
      while ((known == 0 || count < known) && !first.compare_exchange_weak(known, count)) {
      }
    });
  }));
  for (uint32_t id = 0; id < first_counts.size(); id++) {
    auto name_bytes = static_cast<double>(source.names()[NameId{id}].text().size());
    if (first_counts[id] != 0)
      sizes[first_counts[id]] += kBytesPerName + (kBytesPerNameByte * name_bytes);
  }
  std::partial_sum(sizes.begin(), sizes.end(), sizes.begin());
  return sizes;
}

/// Predicts sizes by the straight line through the last two measurements, against the model.
class SizePredictor {
public:
  explicit SizePredictor(std::vector<double> model) : model_(std::move(model)) {}

  /// For more functions than were last measured, a size that theirs is very unlikely to be below.
  double least_bytes_for(size_t count) const {
    constexpr double kLeastShareOfSlope = 0.25;
    return bytes_ + ((model_[count] - modelled_) * slope_ * kLeastShareOfSlope);
  }

  /// The most functions that take at most `bytes`.
  size_t count_for(double bytes) const {
    auto above = std::ranges::upper_bound(model_, modelled_ + ((bytes - bytes_) / slope_));
    return static_cast<size_t>(std::max<ptrdiff_t>(above - model_.begin() - 1, 0));
  }

  void learn(size_t count, uint64_t measured) {
    // Between near points, the error of an estimate would swamp the slope.
    constexpr double kMinDistance = 0.05;
    auto bytes = static_cast<double>(measured);
    double distance = model_[count] - modelled_;
    if (std::abs(distance) > kMinDistance * modelled_ && (bytes - bytes_) / distance > 0)
      slope_ = (bytes - bytes_) / distance;
    modelled_ = model_[count];
    bytes_ = bytes;
  }

private:
  std::vector<double> model_;
  double modelled_ = 0;
  double bytes_ = 0;
  double slope_ = 1;
};

Result<View> search_by_model(const Source &source, std::span<const FunctionIndex> hottest,
                             uint64_t max_bytes, const WriteOptions &options) {
  // A file with this share of the limit ends the search, which aims halfway from there.
  constexpr double kFullEnough = 0.97;
  constexpr double kAim = (1 + kFullEnough) / 2;
  // Estimates bring the search this near to the limit, and trials do the rest.
  constexpr double kEstimateTolerance = 0.1;
  constexpr int kMaxEstimates = 3;
  // After these the model has proved wrong, and the search halves the range instead.
  constexpr int kMaxPredictedTrials = 4;

  SPROF_TRY(std::vector<double> model, model_sizes(source, hottest, options.threads));
  SizePredictor predictor(std::move(model));
  const auto limit = static_cast<double>(max_bytes);
  // The answer is at least `fitting`, and is below `too_many`.
  size_t fitting = 0;
  size_t too_many = hottest.size() + 1;
  auto next_count = [&] {
    bool whole_seems_to_fit = predictor.count_for(limit) == hottest.size();
    size_t count = whole_seems_to_fit ? hottest.size() : predictor.count_for(kAim * limit);
    return std::clamp(count, fitting + 1, too_many - 1);
  };

  for (int estimates = 0; estimates < kMaxEstimates; estimates++) {
    size_t count = next_count();
    SPROF_TRY(uint64_t bytes,
              estimate_written_size(Trial(source, hottest.first(count), options), options));
    predictor.learn(count, bytes);
    if (next_count() == count ||
        std::abs((static_cast<double>(bytes) / limit) - 1) < kEstimateTolerance)
      break;
  }

  View best;
  bool is_full = false;
  for (int trials = 0; fitting + 1 < too_many; trials++) {
    size_t count = trials < kMaxPredictedTrials ? next_count() : std::midpoint(fitting, too_many);
    if (is_full) {
      // Nothing may be dropped from a profile that fits, so a near miss is tried whole.
      count = hottest.size();
      if (too_many <= count || predictor.least_bytes_for(count) > limit)
        break;
    }
    View view = std::make_unique<Trial>(source, hottest.first(count), options);
    SPROF_TRY(uint64_t bytes, written_size(*view, options));
    predictor.learn(count, bytes);
    if (bytes > max_bytes) {
      too_many = count;
    } else {
      fitting = count;
      best = std::move(view);
      is_full = static_cast<double>(bytes) >= kFullEnough * limit;
    }
  }
  return best;
}

} // namespace

Result<View> limit_size(const Source &source, uint64_t max_bytes, const WriteOptions &options) {
  SPROF_TRY(std::vector<FunctionIndex> hottest, indexes_hottest_first(source, options.threads));
  bool is_compressed_in_pieces =
      options.format == Format::ExtBinary && options.index &&
      options.compression.value_or(source.traits().compression) != Compression::None;
  auto *search = is_compressed_in_pieces && !hottest.empty() ? search_by_model : search_as_llvm;
  SPROF_TRY(View view, search(source, hottest, max_bytes, options));
  if (view)
    return view;
  return Error{ErrorCode::LimitExceeded,
               "no function is left under a size limit of " + std::to_string(max_bytes) + " bytes"};
}

} // namespace sprof
