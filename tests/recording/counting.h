// Counts recordings of an imaginary /bin/app, whose build id is abcd.
#pragma once

#include "recording/count/count_addresses.h"
#include "support/testing.h"

#include <sstream>

namespace sprof::test {

inline Result<recording::AddressCounts> count(const std::vector<std::string> &recordings,
                                              const GenerateOptions &options = {},
                                              std::vector<recording::Region> fixed_regions = {}) {
  TempDir dir;
  std::vector<std::filesystem::path> paths;
  paths.reserve(recordings.size());
  for (const std::string &bytes : recordings)
    paths.emplace_back(dir.write("recording-" + std::to_string(paths.size()), bytes));
  return recording::count_addresses({"/bin/app", "abcd", std::move(fixed_regions)}, paths, options);
}

/// Such as "10:2 20:1": each offset in hexadecimal, and its count.
inline std::string show(const std::vector<recording::SampleCount> &samples) {
  std::ostringstream text;
  for (const recording::SampleCount &sample : samples)
    text << (text.view().empty() ? "" : " ") << std::hex << sample.offset << ':' << sample.samples;
  return text.str();
}

/// Such as "10-20:2 ?-20:1".
inline std::string show(const std::vector<recording::PairCount> &pairs) {
  std::ostringstream text;
  for (const recording::PairCount &pair : pairs) {
    text << (text.view().empty() ? "" : " ") << std::hex;
    pair.from == recording::kOutside ? text << '?' : text << pair.from;
    text << '-' << pair.to << ':' << pair.count;
  }
  return text.str();
}

inline std::string samples_of(const std::string &recording) {
  return show(require_ok(count({recording})).samples);
}

inline std::string warnings_of(const std::string &recording) {
  std::string text;
  for (const std::string &warning : require_ok(count({recording})).report.warnings)
    text += warning + "\n";
  return text;
}

} // namespace sprof::test
