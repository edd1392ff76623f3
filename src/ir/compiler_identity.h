// Asks a compiler what it is. Its file name does not say: `gcc` may be a link to ccache or to
// clang, and `c++` or `aarch64-linux-android21-clang++` may be anything.
#pragma once

#include "ir/cache_folder.h"
#include "sprof/result.h"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace sprof::ir {

struct CompilerIdentity {
  enum class Family : uint8_t { Clang, ClangCl, Gcc };

  Family family = Family::Clang;
  /// Of clang.
  unsigned release = 0;
  /// Changes when the compiler is replaced.
  std::string stamp = {};
  /// Why it is not known. The other members then mean nothing.
  std::optional<Error> failure = {};
};

/// `compiler` is the start of a command. An error is one of the system, as for run_command().
Result<CompilerIdentity> identify_compiler(const std::vector<std::string> &compiler,
                                           const std::filesystem::path &directory,
                                           const CacheFolder &cache);

} // namespace sprof::ir
