// Reads a compile_commands.json, as CMake, Meson, Bear, `ninja -t compdb` and the kernel write it.
#pragma once

#include "sprof/result.h"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace sprof::ir {

struct DatabaseCommand {
  std::string source;
  std::filesystem::path directory;
  /// With response files expanded.
  std::vector<std::string> arguments;
};

struct CompileDatabase {
  /// Each compiles one C-family source.
  std::vector<DatabaseCommand> commands;
  /// The headers that other commands precompile, as those spell them.
  std::vector<std::filesystem::path> precompiled_headers;
};

/// Whether a word of a command is an option of any kind of compiler, and not a file.
bool is_flag(const std::string &word);
/// Whether it has the form NAME=VALUE.
bool sets_variable(std::string_view word);

/// `database` is the file or its folder. If it has several configurations, only `configuration` is
/// read. If that is empty an optimised one is chosen, and named in `warnings`.
Result<CompileDatabase> read_compile_database(const std::filesystem::path &database,
                                              const std::string &configuration,
                                              std::vector<std::string> &warnings);

} // namespace sprof::ir
