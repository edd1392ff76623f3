// Remembers what each command of a build gave, so that the next run compiles only what has changed.
//
// An entry's key is the command, its compiler and the profile's kind. It holds a hash of every file
// that the compiler read. It also holds one of the names in each folder of headers, because a new
// header there may hide another.
#pragma once

#include "ir/cache_folder.h"
#include "ir/compile_commands.h"
#include "ir/program_linker.h"

#include <mutex>
#include <unordered_map>

namespace sprof::ir {

/// Its members may be called from any thread.
class DescriptionCache {
public:
  /// Borrows both.
  DescriptionCache(const CacheFolder &folder, const Traits &profile)
      : folder_(folder), profile_(profile) {}

  std::optional<DescribedInput> find(const CompileCommand &command);
  /// `dependencies` is the file that the compiler wrote for `make`.
  void add(const CompileCommand &command, const std::filesystem::path &dependencies,
           const DescribedInput &input);

private:
  std::string key_of(const CompileCommand &command) const;
  /// Of a file's bytes or of a folder's names, as they were when first asked for.
  uint64_t hash_of(const std::string &path);

  const CacheFolder &folder_;
  const Traits &profile_;
  std::filesystem::file_time_type start_ = std::filesystem::file_time_type::clock::now();
  std::mutex mutex_;
  std::unordered_map<std::string, uint64_t> hashes_;
};

} // namespace sprof::ir
