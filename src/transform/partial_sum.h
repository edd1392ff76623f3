// What a Merger holds before it rounds, and the bytes that carry that to another Merger.
//
// A profile cannot stand in for it. That has no room for fractions or for what seeds their
// rounding, drops the names that no function uses, and cannot mix texts with bare GUIDs.
#pragma once

#include "names/name_list.h"
#include "profile/descriptions.h"
#include "profile/stored_function.h"
#include "support/wide.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sprof {

/// What the inputs whose weights are not whole contribute to the choice of the dither.
struct FractionalInputs {
  /// The sum of a hash of each.
  uint64_t contents_seed = 0;
  /// How many have a weight that is_truncated().
  uint64_t truncated = 0;
  /// Of all their functions, whatever the shard.
  Wide fractions = 0;
  /// Whether some weight is below 1.
  bool fades = false;
  /// The fingerprints of those that may fail to fade.
  std::vector<uint64_t> stalling = {};

  void add(const FractionalInputs &more);
};

/// The sum so far for one key and checksum.
struct UnroundedFunction {
  OwnedFunction sum = {};
  OwnedFunction fractions = {}; ///< Empty as long as every weight is whole.
};

struct PartialSum {
  /// Without `gcov_symbols`.
  Traits traits = {};
  /// These are as in Merger::Impl.
  bool has_input = false;
  bool has_functions = false;
  bool has_own_totals = false;
  bool saturated = false;
  FractionalInputs fractional = {};
  /// What the ids of `functions` and `descriptions` index.
  NameList names = {};
  std::vector<Name> symbols = {};
  std::vector<GcovSymbol> gcov_symbols = {};
  std::vector<UnroundedFunction> functions = {};
  std::vector<DescribedBody> descriptions = {};
};

/// `count` partial sums that add up to `whole`. A function's part follows from its name's GUID.
std::vector<std::string> encode_in_parts(const PartialSum &whole, uint32_t count);

/// The names of the result point into `bytes`.
Result<PartialSum> decode_partial_sum(std::string_view bytes);

} // namespace sprof
