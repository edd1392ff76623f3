// A remapping file, as clang's -fprofile-remapping-file takes it, says which fragments of Itanium
// symbols mean the same. Each of its lines is
//
//   ("name" | "type" | "encoding") fragment fragment
#pragma once

#include "sprof/result.h"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <unordered_map>

namespace sprof {

class Remapping {
public:
  static Result<Remapping> read(const std::filesystem::path &path);

  /// A hash that is equal for symbols that differ only in equivalent fragments. There is none for a
  /// mangled symbol that does not parse.
  std::optional<uint64_t> key_of(std::string_view symbol) const;

private:
  /// From the hash of a fragment to that of the fragment which stands for it.
  std::unordered_map<uint64_t, uint64_t> replacements_;
};

} // namespace sprof
