// Small valid profiles for the fuzzers, and the robustness tests, to start from.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace sprof::fuzz {

struct Sample {
  std::string name;
  std::string bytes;
};

/// One of each kind of profile, as text.
std::vector<Sample> text_samples();

/// Each kind in every format and layout that holds it, by sprof's writer; and the files in
/// fuzz/seeds, whose formats it cannot write.
std::vector<Sample> profile_samples();

/// The file, or the files in the folder, in order. None if there is no such thing.
std::vector<Sample> read_samples(const std::filesystem::path &path);

} // namespace sprof::fuzz
