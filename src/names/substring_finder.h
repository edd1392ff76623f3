#pragma once

#include "support/containers/groups.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace sprof {

/// Finds which of many patterns a text contains, in one pass over the text.
class SubstringFinder {
public:
  SubstringFinder() = default;
  /// The patterns must outlive this.
  explicit SubstringFinder(std::vector<std::string_view> patterns);

  /// Appends the position of each pattern that is in `text`, perhaps more than once.
  void find(std::string_view text, std::vector<uint32_t> &found) const;

private:
  std::vector<std::string_view> patterns_;
  /// The patterns that are sought one at a time.
  std::vector<uint32_t> separate_;
  /// The others, by a hash of their first bytes.
  Groups<uint32_t> by_start_;
  std::vector<uint8_t> start_is_used_; ///< By that hash.
};

} // namespace sprof
