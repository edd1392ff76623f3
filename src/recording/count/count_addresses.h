#pragma once

#include "recording/address_counts.h"
#include "recording/count/address_space.h"
#include "sprof/generate.h"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace sprof::recording {

/// What it takes to find a binary in a recording.
struct BinaryIdentity {
  std::filesystem::path path;
  std::string build_id = {}; ///< In lower-case hexadecimal, or empty.
  /// Its code, if it is always loaded at the same address.
  std::vector<Region> fixed_regions = {};
};

/// Adds up `recordings`. It is an error if one of them is of another build, or if none has a sample
/// in the binary.
Result<AddressCounts> count_addresses(const BinaryIdentity &binary,
                                      std::span<const std::filesystem::path> recordings,
                                      const GenerateOptions &options);

} // namespace sprof::recording
