// How often each part of a binary ran. Branch records give this directly, and it is inferred from a
// timer's samples. Addresses are the binary's own: see Binary::address_of().
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace sprof::recording {

struct ExecutionCounts {
  /// Each instruction from the one at `first` to the one at `last`, inclusive, ran `count` times.
  struct Range {
    uint64_t first = 0;
    uint64_t last = 0;
    uint64_t count = 0;
  };

  /// Control passed from the instruction at `from` to `to`. It is a call if `to` is the entry of a
  /// function, and is otherwise ignored. A function's head count is the sum of the calls to it.
  struct Branch {
    /// Empty if the source is in another binary, or is not known.
    std::optional<uint64_t> from;
    uint64_t to = 0;
    uint64_t count = 0;
  };

  /// In any order. They may overlap, and then add up. A range lies within one function, all of
  /// whose other instructions are taken to have run 0 times. One that passes over a call, a return
  /// or a direct jump cannot have happened, and is dropped.
  std::vector<Range> ranges;
  /// In any order, and may repeat.
  std::vector<Branch> branches;
};

} // namespace sprof::recording
