#pragma once

#include <cstdint>

namespace sprof {

/// What a file may ask of the reader. Past a limit, reading fails with ErrorCode::LimitExceeded and
/// a message that names the field.
struct Limits {
  /// Levels of inlinees below a function. Operations recurse this deep, so a caller that raises it
  /// must have the stack: allow 1 KB a level.
  uint32_t max_inline_depth = 1000;
  /// Frames in one calling context.
  uint32_t max_context_frames = 1000;
  /// Bytes in one name, or in all the callers of one context.
  uint32_t max_name_bytes = 1U << 20;
  /// All compressed sections together may inflate to this many bytes...
  uint64_t max_inflated_bytes = uint64_t{8} << 20;
  /// ...or to this many times the size of the file, whichever is more.
  uint32_t max_inflation_ratio = 100;

  /// A name or a record costs far more memory than the few bytes that it may take, so a compressed
  /// table may have one entry for each this many bytes that the two members above allow.
  static constexpr uint32_t kInflatedBytesPerEntry = 32;
};

} // namespace sprof
