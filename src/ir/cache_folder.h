// The folder in which `-p` remembers results between runs. It only saves time: an entry that cannot
// be read or written is passed over.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace sprof::ir {

/// The size and time of a file, or nothing.
std::string stamp_of(const std::filesystem::path &file);

/// An entry is found only by the program that wrote it, and only while the variables that compilers
/// read are the same. Its members may be called from any thread.
class CacheFolder {
public:
  /// With an empty `folder` it keeps nothing. It removes entries that are long unused.
  explicit CacheFolder(std::filesystem::path folder);

  bool keeps_entries() const { return !folder_.empty(); }
  std::optional<std::string> read(const std::string &key) const;
  void write(const std::string &key, std::string_view contents) const;

private:
  std::filesystem::path entry_of(const std::string &key) const;

  std::filesystem::path folder_;
  /// The part of each entry's name that all keys share.
  std::string surroundings_;
};

} // namespace sprof::ir
