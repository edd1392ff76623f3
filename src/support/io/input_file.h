#pragma once

#include "sprof/files.h"
#include "sprof/limits.h"
#include "support/bytes.h"
#include "support/io/descriptor.h"

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <sys/stat.h>

namespace sprof {

/// The bytes of an input: a mapped file, a copy of a file or a pipe, or memory that the caller
/// owns.
class InputFile {
public:
  /// "-" is standard input.
  static Result<InputFile> open(const std::filesystem::path &path, const FileOptions &options);
  InputFile(std::string_view borrowed, std::string name)
      : bytes_(borrowed), name_(std::move(name)) {}

  std::string_view bytes() const { return bytes_; }
  const std::string &name() const { return name_; }

  bool is_mapped() const { return mapping_ != nullptr; }
  /// Whether bytes() are what unpack() gave.
  bool was_packed() const { return packed_size_.has_value(); }
  /// The size of the file itself.
  uint64_t stored_size() const { return packed_size_.value_or(bytes_.size()); }

  /// If the file is packed and `options` can unpack it, makes bytes() its contents. Returns whether
  /// it did.
  Result<bool> unpack(const FileOptions &options, const Limits &limits);

  /// For a packed file that has no sections to tell its names from the rest: an error if it has
  /// more items than `limits` allow. Each byte that is one of `marks` stands for an item.
  Result<void> check_unpacked_items(const Limits &limits, std::string_view marks,
                                    uint64_t bytes_per_item) const;

  /// An error if the file is mapped, still has its name, and has been written to.
  Result<void> check_unchanged() const;

  /// Releases the mapped pages under `part`, which stay readable. Work that keeps what it decodes
  /// calls this, so that the file is not resident beside its decoded form.
  void release(std::string_view part) const;

  /// Says whether a large file will be read only here and there. The system then reads no more of
  /// it from disk than is asked for, where it would otherwise read far ahead.
  void expect_scattered_reads(bool scattered) const;

  /// Whether scattered parts of `region`, which lies in bytes(), are better copied with pread()
  /// than read from the mapping. The system maps from 64 KB to 2 MB around each page fault. In a
  /// large region few reads share those pages, so a module's few thousand reads would cost time and
  /// memory in proportion to the region's size.
  bool prefers_copies(std::string_view region) const {
    return region.size() >= kLargeRegion && descriptor_.valid();
  }
  /// Copies `part` of `region`, without touching the mapping if prefers_copies().
  void copy(std::string_view region, std::string_view part, char *out) const;

private:
  static constexpr size_t kLargeRegion = size_t{8} << 20;

  struct Unmap {
    size_t size;
    void operator()(void *address) const;
  };

  /// `expected_bytes` is 0 if the size is not known.
  Result<void> read_to_end(const Descriptor &file, size_t expected_bytes);

  std::string_view bytes_;
  std::string name_;
  std::unique_ptr<void, Unmap> mapping_{nullptr, Unmap{0}};
  Bytes copy_;
  std::unique_ptr<std::string> unpacked_;
  std::optional<uint64_t> packed_size_;
  // These three are for a mapped file.
  Descriptor descriptor_;
  struct stat status_ = {};
  std::shared_ptr<void> watch_; ///< From FileOptions::on_map.
};

} // namespace sprof
