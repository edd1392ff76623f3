#pragma once

#include <filesystem>
#include <string_view>

namespace sprof {

/// The file that writing to `path` makes or replaces: where its symbolic links end, whether or not
/// anything is there. Empty if they lead to an open file, as /dev/stdout does: replacing that file
/// would cut it off.
std::filesystem::path final_target(const std::filesystem::path &path);

/// "." for a bare name.
std::filesystem::path folder_of(const std::filesystem::path &path);

/// folder_of(), as an absolute path with no links in it.
std::filesystem::path real_folder_of(const std::filesystem::path &path);

/// Where `path` leads, as an absolute path with no links in it. Nothing need be there.
std::filesystem::path real_path(const std::filesystem::path &path);

/// ".NAME.sprof-PURPOSE" in the folder of `path`.
std::filesystem::path hidden_beside(const std::filesystem::path &path, std::string_view purpose);

/// Tells whether paths lead to the same file as a given one, which need not exist yet. "-" is no
/// file, and nor is a device such as /dev/null.
class SameFile {
public:
  explicit SameFile(const std::filesystem::path &path);
  bool operator()(const std::filesystem::path &path) const;

private:
  std::filesystem::path target_;
};

inline bool same_file(const std::filesystem::path &a, const std::filesystem::path &b) {
  return SameFile(b)(a);
}

/// Whether `path` is "-", /dev/stdout or another name for that.
bool is_standard_output(const std::filesystem::path &path);

} // namespace sprof
