#pragma once

#include <filesystem>
#include <system_error>

namespace sprof {

/// Standard input, a pipe or a device. Opened a second time, it would look like an empty profile.
inline bool can_be_read_only_once(const std::filesystem::path &path) {
  std::error_code unknown;
  return path == "-" || std::filesystem::is_other(path, unknown);
}

} // namespace sprof
