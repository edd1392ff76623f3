// The files that a recording mentions, and which of them are the binary.
#pragma once

#include "sprof/result.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace sprof::recording {

class MappedFiles {
public:
  /// Stand in for a file where a sample has none.
  static constexpr uint32_t kUnknown = 0;
  static constexpr uint32_t kKernel = 1;

  /// `build_id` is in hexadecimal, or empty.
  MappedFiles(const std::filesystem::path &binary, const std::string &build_id);

  void note_build_id(std::string_view path, std::string_view build_id);
  /// A path that was mapped with two build ids is two files.
  uint32_t intern(std::string_view path, std::string_view build_id = {});
  /// For a mention of `path` that does not give its build id.
  uint32_t last_mapped_as(std::string_view path);

  const std::string &path(uint32_t file) const { return files_[file].path; }
  /// Whether it has the binary's name or build id. Only the whole recording can tell more.
  bool may_be_binary(uint32_t file) const { return files_[file].may_be_binary; }

  /// The files that are the binary: those with its build id, or else the one at its path, or else
  /// those with its name. It is an error if all that have its name are other builds.
  Result<std::vector<uint32_t>> find_binary(std::vector<std::string> &warnings) const;
  /// Whether the recording has the binary's build id.
  bool confirms_build() const;

private:
  struct File {
    std::string path;
    std::string build_id;
    bool may_be_binary = false;
  };

  /// Empty if the recording has none.
  std::string build_id_of(const File &file) const;

  std::filesystem::path given_path_;
  std::filesystem::path real_path_;
  std::string build_id_;
  std::vector<File> files_;
  std::map<std::pair<std::string, std::string>, uint32_t> index_;
  std::map<std::string, uint32_t, std::less<>> last_by_path_;
  std::map<std::string, std::string> build_id_by_path_;
};

} // namespace sprof::recording
