#include "recording/count/mapped_files.h"

#include "recording/perf/data_layout.h"

#include <llvm/ADT/StringExtras.h>

namespace sprof::recording {
namespace {

namespace fs = std::filesystem;

/// The kernel adds this to the path of a file that was replaced while it ran.
constexpr llvm::StringRef kDeletedSuffix = " (deleted)";

bool is_same_build(std::string a, std::string b) {
  if (a.empty() || b.empty())
    return false;
  a.resize(2 * layout::kBuildIdBytes, '0');
  b.resize(2 * layout::kBuildIdBytes, '0');
  return a == b;
}

/// perf writes zeros for a file that has no build id.
std::string to_digits(std::string_view build_id) {
  bool is_absent = build_id.find_first_not_of('\0') == build_id.npos;
  return is_absent ? "" : llvm::toHex(llvm::StringRef(build_id), /*LowerCase=*/true);
}

} // namespace

MappedFiles::MappedFiles(const fs::path &binary, const std::string &build_id)
    : given_path_(binary), build_id_(build_id), files_{{"[unknown]", ""}, {"[kernel]", ""}} {
  std::error_code ignored;
  real_path_ = fs::weakly_canonical(binary, ignored);
}

void MappedFiles::note_build_id(std::string_view path, std::string_view build_id) {
  build_id_by_path_[std::string(path)] = to_digits(build_id);
}

uint32_t MappedFiles::intern(std::string_view mapped_path, std::string_view build_id) {
  llvm::StringRef path = mapped_path;
  path.consume_back(kDeletedSuffix);
  File file{path.str(), to_digits(build_id)};
  auto [entry, is_new] = index_.emplace(std::pair(file.path, file.build_id), files_.size());
  if (is_new) {
    fs::path name = fs::path(file.path).filename();
    file.may_be_binary = name == given_path_.filename() || name == real_path_.filename() ||
                         is_same_build(build_id_of(file), build_id_);
    files_.push_back(std::move(file));
  }
  return last_by_path_[std::string(mapped_path)] = entry->second;
}

uint32_t MappedFiles::last_mapped_as(std::string_view path) {
  auto found = last_by_path_.find(path);
  return found != last_by_path_.end() ? found->second : intern(path);
}

std::string MappedFiles::build_id_of(const File &file) const {
  auto noted = build_id_by_path_.find(file.path);
  return file.build_id.empty() && noted != build_id_by_path_.end() ? noted->second : file.build_id;
}

bool MappedFiles::confirms_build() const {
  return std::ranges::any_of(files_, [&](const File &file) {
    return file.may_be_binary && is_same_build(build_id_of(file), build_id_);
  });
}

Result<std::vector<uint32_t>> MappedFiles::find_binary(std::vector<std::string> &warnings) const {
  std::vector<uint32_t> same_build;
  std::vector<uint32_t> same_path;
  std::vector<uint32_t> same_name;
  const File *other_build = nullptr;
  for (uint32_t index = 0; index < files_.size(); index++) {
    const File &file = files_[index];
    if (!file.may_be_binary)
      continue;
    if (std::string id = build_id_of(file); is_same_build(id, build_id_))
      same_build.push_back(index);
    else if (!id.empty())
      other_build = &file;
    else
      (file.path == real_path_ ? same_path : same_name).push_back(index);
  }
  if (!same_build.empty())
    return same_build;
  if (!same_path.empty())
    return same_path;
  if (other_build != nullptr) {
    std::string id = build_id_of(*other_build);
    return Error{ErrorCode::Incompatible,
                 "the build id does not match: " + other_build->path + " had " + id +
                     " when it was recorded, but " + given_path_.string() + " has " +
                     (build_id_.empty() ? "none" : build_id_) +
                     "; record again, or give the build that was recorded, which perf may have "
                     "kept as ~/.debug/.build-id/" +
                     id.substr(0, 2) + "/" + id.substr(2) + "/elf"};
  }
  if (same_name.size() > 1)
    warnings.push_back("several files have the binary's name and no build id, such as " +
                       path(same_name[0]) + " and " + path(same_name[1]) +
                       ", and all were taken for it; link with -Wl,--build-id to tell them apart");
  return same_name;
}

} // namespace sprof::recording
