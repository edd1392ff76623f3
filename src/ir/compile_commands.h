#pragma once

#include "ir/cache_folder.h"
#include "sprof/result.h"

#include <filesystem>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace sprof::ir {

enum class CompilerOutput : uint8_t {
  /// It has the most to say, but sprof must run the first passes itself.
  FrontEndIr,
  /// As for ThinLTO. It has the compiler's own probes.
  OptimisedIr,
  /// For a compiler whose IR cannot be read.
  Object,
};

/// A command of the build, changed so that it describes its source and writes only where it is
/// told.
struct CompileCommand {
  std::string source;
  std::filesystem::path directory;
  /// Without the output.
  std::vector<std::string> arguments;
  CompilerOutput output = CompilerOutput::FrontEndIr;
  /// The compiler takes flags as MSVC does.
  bool has_msvc_flags = false;
  /// Whether the build itself passes -fpseudo-probe-for-profiling.
  bool build_has_probes = false;
  /// CompilerIdentity::stamp.
  std::string compiler_stamp = {};
  /// Why it cannot be run.
  std::optional<Error> failure = {};

  std::vector<std::string> writing_to(const std::filesystem::path &code,
                                      const std::filesystem::path &dependencies) const;
  auto key() const { return std::tie(source, directory, arguments); }
};

/// The commands of read_compile_database(), sorted and without repeats.
Result<std::vector<CompileCommand>> read_compile_commands(const std::filesystem::path &database,
                                                          const std::string &configuration,
                                                          bool probes, const CacheFolder &cache,
                                                          std::vector<std::string> &warnings);

} // namespace sprof::ir
