// Where a path really leads.
#include "support/io/paths.h"

#include <algorithm>
#include <string>
#include <vector>

namespace sprof {
namespace {

namespace fs = std::filesystem;

// `path`, and what each symbolic link names in turn.
std::vector<fs::path> link_chain(const fs::path &path) {
  constexpr size_t kMostLinks = 40;
  std::vector<fs::path> chain = {path};
  std::error_code error;
  while (chain.size() <= kMostLinks) {
    fs::path next = fs::read_symlink(chain.back(), error);
    if (error)
      break;
    chain.push_back(chain.back().parent_path() / next);
  }
  return chain;
}

bool names_a_file(const fs::path &path) { return !path.empty() && path.native() != "-"; }

bool names_open_file(const fs::path &path) {
  std::string folder = real_folder_of(path);
  return folder == "/dev/fd" || (folder.starts_with("/proc/") && folder.ends_with("/fd"));
}

} // namespace

fs::path folder_of(const fs::path &path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

fs::path real_folder_of(const fs::path &path) {
  std::error_code error;
  fs::path folder = fs::weakly_canonical(fs::absolute(folder_of(path), error), error);
  return error ? folder_of(path) : folder;
}

fs::path hidden_beside(const fs::path &path, std::string_view purpose) {
  // Leaves room for the rest within the 255 bytes that a name may have.
  constexpr size_t kLongestStem = 200;
  std::string stem = path.filename().string().substr(0, kLongestStem);
  return path.parent_path() / ("." + stem + ".sprof-" + std::string(purpose));
}

fs::path real_path(const fs::path &path) {
  fs::path target = link_chain(path).back();
  return real_folder_of(target) / target.filename();
}

fs::path final_target(const fs::path &path) {
  std::vector<fs::path> chain = link_chain(path);
  return std::ranges::any_of(chain, names_open_file) ? fs::path() : chain.back();
}

bool is_standard_output(const fs::path &path) {
  return path == "-" || std::ranges::any_of(link_chain(path), [](const fs::path &link) {
           return link.filename() == "1" &&
                  real_folder_of(link) == real_folder_of("/proc/self/fd/1");
         });
}

SameFile::SameFile(const fs::path &path) {
  if (names_a_file(path))
    target_ = link_chain(path).back();
}

// By path and not by inode, which changes whenever another process replaces the file.
bool SameFile::operator()(const fs::path &path) const {
  if (target_.empty() || !names_a_file(path))
    return false;
  std::error_code unknown;
  // Few paths are links, and the others need not be copied.
  fs::path linked = fs::is_symlink(path, unknown) ? link_chain(path).back() : fs::path();
  const fs::path &other = linked.empty() ? path : linked;
  return other.filename() == target_.filename() &&
         real_folder_of(other) == real_folder_of(target_) && !fs::is_character_file(other, unknown);
}

} // namespace sprof
