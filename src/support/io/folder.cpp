#include "support/io/folder.h"

#include <algorithm>

namespace sprof {

namespace fs = std::filesystem;

Result<std::vector<fs::path>> files_below(const fs::path &folder, HiddenFiles hidden) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code unknown;
    if (hidden == HiddenFiles::Skip && entry->path().filename().native().starts_with('.'))
      entry.disable_recursion_pending();
    else if (entry->is_symlink(unknown) || !entry->is_directory(unknown))
      files.push_back(entry->path());
  }
  if (error)
    return Error{ErrorCode::Io, "cannot list the folder: " + error.message(), folder};
  std::ranges::sort(files);
  return files;
}

} // namespace sprof
