// Reading a long sequence of LEB128 numbers. Where each number starts depends on the one before,
// which makes a Cursor wait. So a window of the bytes is first unpacked into an array, many numbers
// at a time, and a parser then steps through that array.
#pragma once

#include "support/io/cursor.h"
#include "support/simd/vectors.h"

#include <array>

namespace sprof {

/// Some of the bytes as numbers. Only those of up to 4 bytes are unpacked: the window ends before
/// a longer one, with kEnd.
class NumberWindow {
public:
  static constexpr uint32_t kEnd = ~uint32_t{0};
  /// This many entries can be loaded from anywhere up to kEnd. Those past it mean nothing.
  static constexpr size_t kLookahead = 16;

  /// A value that was read, and the number after it in the window.
  struct Step {
    const uint32_t *next;
    uint64_t value;
  };

  NumberWindow(std::string_view bytes, Fault &fault, Vectors vectors)
      : bytes_(bytes), fault_(fault), vectors_(vectors) {}
  NumberWindow(const NumberWindow &) = delete;
  NumberWindow &operator=(const NumberWindow &) = delete;
  ~NumberWindow() = default;

  size_t size() const { return bytes_.size(); }
  bool failed() const { return static_cast<bool>(fault_); }

  /// Moves the window to the first byte, or to where `in` stands. Returns its first number.
  const uint32_t *start();
  const uint32_t *resume(const Cursor &in);
  /// A cursor at the bytes of this number.
  Cursor cursor_at(const uint32_t *number) const;

  // Cursor's reads from the bytes of this number, after which the window resumes.
  Step uleb(const uint32_t *number, const char *expected);
  Step index(const uint32_t *number, uint64_t limit, const char *expected);
  Step count(const uint32_t *number, size_t item_bytes, const char *expected);

private:
  // A window covers kGrowth times the bytes that were used of the one before, within these bounds.
  static constexpr size_t kMinBytes = 64;
  static constexpr size_t kMaxBytes = 2048;
  static constexpr size_t kGrowth = 4;
  /// The vector code stores this many entries in a step, whether or not all are numbers.
  static constexpr size_t kEntriesPerStep = 64;

  const uint32_t *unpack(const char *from, size_t reach);

  std::string_view bytes_;
  Fault &fault_;
  [[maybe_unused]] Vectors vectors_;
  const char *begin_ = nullptr; ///< Of the bytes in the window.
  const char *end_ = nullptr;
  alignas(64) std::array<uint32_t, kMaxBytes + kEntriesPerStep + kLookahead> numbers_;
};

/// Cursor's reads, from a window. Whatever is unusual is left to a Cursor, so values and faults are
/// the same, except that a count is refused here only if it is beyond all of the bytes.
class NumberCursor {
public:
  explicit NumberCursor(NumberWindow &window) : window_(&window), at_(window.start()) {}

  bool failed() const { return window_->failed(); }
  /// The numbers that come next, up to NumberWindow::kEnd.
  const uint32_t *peek() const { return at_; }
  void skip(size_t numbers) { at_ += numbers; }

  /// For what is not a number. Continue with resume().
  Cursor bytes() const { return window_->cursor_at(at_); }
  void resume(const Cursor &in) { at_ = window_->resume(in); }

  [[gnu::always_inline]] uint64_t uleb(const char *expected) {
    if (*at_ != NumberWindow::kEnd) [[likely]]
      return *at_++;
    return take(window_->uleb(at_, expected));
  }

  [[gnu::always_inline]] uint32_t index(uint64_t limit, const char *expected) {
    if (*at_ < std::min<uint64_t>(limit, NumberWindow::kEnd)) [[likely]]
      return *at_++;
    return static_cast<uint32_t>(take(window_->index(at_, limit, expected)));
  }
  [[gnu::always_inline]] uint32_t small_index(uint64_t limit, const char *expected) {
    return index(limit, expected);
  }

  [[gnu::always_inline]] uint32_t count(size_t item_bytes, const char *expected) {
    if (*at_ < count_limit_) [[likely]]
      return *at_++;
    return static_cast<uint32_t>(take(window_->count(at_, item_bytes, expected)));
  }

private:
  uint64_t take(NumberWindow::Step step) {
    at_ = step.next;
    return step.value;
  }

  NumberWindow *window_;
  const uint32_t *at_;
  /// An item takes at least two bytes, and an unpacked number has at most 28 bits, so kEnd is
  /// never below this.
  uint32_t count_limit_ = static_cast<uint32_t>(std::min<size_t>(window_->size() / 2, 1 << 28));
};

} // namespace sprof
