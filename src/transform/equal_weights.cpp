// Weights that make recordings of different lengths count alike. Each is scaled up to the longest,
// and none down, so that no count is rounded away.
#include "sprof/edit.h"
#include "support/io/read_once.h"
#include "support/wide.h"

#include <algorithm>
#include <filesystem>
#include <limits>
#include <numeric>

namespace sprof {
namespace {

Result<uint64_t> samples_in_file(const std::filesystem::path &path, const ReadOptions &options) {
  SPROF_TRY(Reader reader, Reader::open(path, options));
  SPROF_TRY(Tally counted, tally(reader, options.threads));
  SPROF_CHECK(reader.check_unchanged());
  return counted.samples;
}

} // namespace

Weight equalized_weight(Weight weight, uint64_t samples, uint64_t longest) {
  if (samples == 0 || weight.denominator == 0)
    return weight;
  Wide numerator = Wide{weight.numerator} * longest;
  Wide denominator = Wide{weight.denominator} * samples;
  // Only the leading 64 bits of the ratio's terms are kept.
  while (std::max(numerator, denominator) > std::numeric_limits<uint64_t>::max()) {
    numerator /= 2;
    denominator = std::max<Wide>(denominator / 2, 1);
  }
  Weight scaled{static_cast<uint64_t>(numerator), static_cast<uint64_t>(denominator)};
  uint64_t common = std::gcd(scaled.numerator, scaled.denominator);
  return {scaled.numerator / common, scaled.denominator / common};
}

Result<std::vector<Input>> equalize_weights(std::span<const Input> files,
                                            const FleetOptions &options) {
  std::vector<uint64_t> samples;
  uint64_t longest = 0;
  for (const Input &file : files) {
    if (can_be_read_only_once(file.path))
      return Error{ErrorCode::InvalidArgument,
                   "equal weights need to read each input twice, so this must be a file",
                   file.path};
    Result<uint64_t> counted = samples_in_file(file.path, options.read);
    if (!counted && !options.on_invalid)
      return counted.error();
    samples.push_back(counted ? *counted : 0);
    longest = std::max(longest, samples.back());
  }
  std::vector<Input> scaled(files.begin(), files.end());
  for (size_t i = 0; i < scaled.size(); i++)
    scaled[i].weight = equalized_weight(scaled[i].weight, samples[i], longest);
  return scaled;
}

} // namespace sprof
