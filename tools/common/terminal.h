// Colour and progress, which appear only on a terminal.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

namespace sprof::tool {

/// The values are the terminal's own codes.
enum class Style : uint8_t { Plain = 0, Bold = 1, Dim = 2, Red = 31, Green, Yellow, Cyan = 36 };

/// Colours text for one stream, unless that is no terminal or NO_COLOR is set.
class Palette {
public:
  /// Colours nothing.
  Palette() = default;
  /// For results that go to `path`, where "-" is standard output.
  static Palette for_output(std::string_view path = "-");
  static Palette for_messages();

  std::string paint(Style style, std::string_view text) const;

private:
  explicit Palette(int descriptor);

  bool colour_ = false;
};

/// A line on standard error such as "merging 120/1000", once the work has run for half a second.
class Progress {
public:
  /// `total` is 0 if it is not known.
  Progress(std::string label, size_t total);
  Progress(const Progress &) = delete;
  Progress &operator=(const Progress &) = delete;
  /// Erases the line.
  ~Progress();

  /// Counts one item as done. May be called from any thread.
  void advance();

private:
  std::string label_;
  size_t total_;
  size_t done_ = 0;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_update_;
  std::mutex mutex_;
};

/// Unlike stdio, it loses nothing on a non-blocking pipe. It allocates nothing.
void print_to_standard_error(std::string_view text);

/// What to print on standard error before a message, in case a Progress line is there.
const char *erase_progress();

} // namespace sprof::tool
