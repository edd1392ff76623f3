#pragma once

#include "sprof/result.h"

#include <filesystem>
#include <string>
#include <vector>

namespace sprof::ir {

/// A command of the build, changed so that it prints front-end IR and writes no file.
struct IrCommand {
  std::string source;
  std::filesystem::path directory;
  std::vector<std::string> arguments;
  /// Whether the build itself passes -fpseudo-probe-for-profiling.
  bool build_has_probes = false;

  friend auto operator<=>(const IrCommand &, const IrCommand &) = default;
};

/// The commands of `database`, which is a compile_commands.json or its folder, sorted and without
/// repeats. Those that compile no C-family source are left out.
Result<std::vector<IrCommand>> read_compile_commands(const std::filesystem::path &database,
                                                     bool probes);

} // namespace sprof::ir
