#pragma once

#include "sprof/result.h"
#include "support/io/descriptor.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sprof::recording {

/// A file or a pipe, read once through a window that stays in the processor's cache.
class InputStream {
public:
  /// "-" is standard input. `on_read` is told how many bytes each read of the system gave.
  static Result<InputStream> open(const std::filesystem::path &path,
                                  std::function<void(uint64_t bytes)> on_read = {});

  const std::string &name() const { return name_; }
  /// How many bytes have been consumed.
  uint64_t offset() const { return offset_; }
  /// None for a pipe.
  std::optional<uint64_t> size() const { return size_; }

  /// The next bytes: at least `wanted`, unless the input ends first. They last until the next
  /// peek() or skip(). A failure to read looks like the end, and status() reports it.
  std::string_view peek(size_t wanted) {
    if (end_ - begin_ < wanted) [[unlikely]]
      refill(wanted);
    return {window_.data() + begin_, end_ - begin_};
  }
  /// Requires that peek() has given these bytes.
  void consume(size_t bytes) {
    begin_ += bytes;
    offset_ += bytes;
  }
  /// Returns whether the input had that many bytes.
  bool skip(uint64_t bytes);

  /// A copy of part of a file, or as much of it as there is. Requires size().
  std::string read_at(uint64_t offset, uint64_t bytes) const;

  const Result<void> &status() const { return status_; }

private:
  void refill(size_t wanted);

  Descriptor file_;
  std::string name_;
  std::optional<uint64_t> size_;
  std::function<void(uint64_t)> on_read_;
  std::vector<char> window_;
  size_t begin_ = 0;
  size_t end_ = 0;
  uint64_t offset_ = 0;
  bool has_ended_ = false;
  Result<void> status_;
};

} // namespace sprof::recording
