// Weighs how the sampled code was built: by which compiler, and whether that can use the profile.
#pragma once

#include "binary/binary.h"
#include "sprof/source.h"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sprof::recording {

class BuildCheck {
public:
  explicit BuildCheck(const binary::Binary &binary) : binary_(binary) {}

  /// `weight` is the sum of the ranges in `function`.
  void add(const binary::Function &function, bool has_locations, uint64_t weight);

  /// What the compiler of most of the weight reads.
  Format format() const;
  /// As Traits::gcov_version.
  uint32_t gcov_version() const;
  /// Warnings, or an error if the profile would be of no use.
  Result<std::vector<std::string>> findings() const;

private:
  /// Functions that have one fault.
  struct Share {
    uint64_t weight = 0;
    /// The heaviest of them.
    const binary::Function *example = nullptr;
    uint64_t example_weight = 0;

    void add(const binary::Function &function, uint64_t function_weight);
  };

  std::string describe(const Share &share) const;
  binary::Compiler::Family main_family() const;

  const binary::Binary &binary_;
  uint64_t total_ = 0;
  Share without_locations_;
  Share without_linkage_names_;
  std::map<binary::Compiler::Family, uint64_t> by_family_;
  /// The newest that built a sampled function.
  uint32_t gcc_version_ = 0;
};

} // namespace sprof::recording
