// The renames file, which sprof-match writes and people review:
//
//   # evidence, or any other comment
//   old_name new_name
//   ! old_name new_name        never match these two
//
// A name that is only a GUID is written in decimal. In a name, `\xNN` stands for a byte; blanks,
// control bytes, a backslash and a leading `#` or `!` are written that way. The empty name is `\x`.
#pragma once

#include "sprof/export.h"
#include "sprof/result.h"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace sprof {

struct NamePair {
  std::string old_name;
  std::string new_name;
  /// Written as a `#` line above the pair. It is not read back.
  std::string comment = {};

  friend bool operator==(const NamePair &, const NamePair &) = default;
};

struct RenameList {
  /// In file order. An old name repeats if its function was split, and a new one if two were
  /// joined.
  std::vector<NamePair> renames;
  std::vector<NamePair> forbidden;
};

/// Accepts whatever parse_list() does. A pair that is both settled and forbidden is an error.
/// Errors give `file` as their file.
SPROF_EXPORT Result<RenameList> parse_renames(std::string_view contents,
                                              const std::string &file = {});

/// parse_renames() of a file, or of standard input for "-".
SPROF_EXPORT Result<RenameList> read_renames(const std::filesystem::path &path);

/// The text that parse_renames() reads back.
SPROF_EXPORT std::string format_renames(const RenameList &list);

} // namespace sprof
