// Remembers what each command of a build gave, so that the next run compiles only what has changed.
//
// An entry is named by the command, its compiler, the variables that compilers read, the profile's
// kind, and the running program. It holds a hash of every file that the compiler read. It also
// holds one of the names in each folder of headers, because a new header there may hide another.
//
// The cache only saves time. An entry that cannot be read or written is passed over.
#pragma once

#include "ir/compile_commands.h"
#include "ir/program_linker.h"

#include <mutex>
#include <unordered_map>

namespace sprof::ir {

/// Its members may be called from any thread.
class DescriptionCache {
public:
  /// With an empty `folder` it keeps nothing. It removes entries that are long unused.
  DescriptionCache(std::filesystem::path folder, const Traits &profile);

  std::optional<DescribedInput> find(const CompileCommand &command);
  /// `dependencies` is the file that the compiler wrote for `make`.
  void add(const CompileCommand &command, const std::filesystem::path &dependencies,
           const DescribedInput &input);

private:
  std::filesystem::path entry_of(const CompileCommand &command) const;
  /// Of a file's bytes or of a folder's names, as they were when first asked for.
  uint64_t hash_of(const std::string &path);

  std::filesystem::path folder_;
  /// The part of each entry's name that all commands share.
  std::string surroundings_;
  std::filesystem::file_time_type start_ = std::filesystem::file_time_type::clock::now();
  std::mutex mutex_;
  std::unordered_map<std::string, uint64_t> hashes_;
};

} // namespace sprof::ir
