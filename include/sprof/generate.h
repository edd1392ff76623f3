// Makes a profile from perf's recordings of a binary. This is the optional library sprof::gen,
// which needs the LLVM release that it was built with.
#pragma once

#include "sprof/files.h"
#include "sprof/profile.h"
#include "sprof/result.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace sprof {

/// The samples that fell in a file other than the binary.
struct OtherSamples {
  std::string file; ///< A path, or a name such as "[kernel]" or "[unknown]".
  uint64_t samples = 0;
};

/// What the recordings held, all together.
struct RecordingReport {
  /// The events that were used and those that were not, as perf names them. Text may name none.
  std::vector<std::string> events;
  std::vector<std::string> unused_events;
  /// Of the events that were used.
  uint64_t samples = 0;
  /// Those of `samples` that stopped in the binary, or have a branch into it.
  uint64_t samples_in_binary = 0;
  /// Those of `samples_in_binary` whose branch records were counted. If a recording has none, its
  /// counts are inferred from where its samples fell.
  uint64_t samples_with_branches = 0;
  /// The samples that counts were inferred from, and that have a call stack.
  uint64_t samples_with_stacks = 0;
  /// The rest of `samples`, most first.
  std::vector<OtherSamples> elsewhere;
  /// Samples that the kernel dropped because perf did not keep up.
  uint64_t lost_samples = 0;
  /// Sentences about recordings that serve less well than they could.
  std::vector<std::string> warnings;
};

struct GenerateOptions {
  /// The event to use, as perf names it, with or without modifiers such as ":u". By default it is
  /// the one that says most about how often code ran.
  std::string event = {};
  /// The file that has the binary's debug information. By default that is the binary, or else the
  /// file that its build id or its `.gnu_debuglink` leads to.
  std::filesystem::path debug_file = {};
  /// The package of split DWARF. By default that is BINARY.dwp, or else the `.dwo` files.
  std::filesystem::path dwp_file = {};
  /// Lists every function of the binary, so that clang can tell cold code from new code.
  bool symbol_list = false;
  /// Describes each function's code, which keeps the recordings of different builds apart.
  bool descriptions = true;
  /// For the binary and its debug information.
  FileOptions files = {};
  /// Called on the caller's thread as recordings are read. `total` is 0 for a pipe.
  std::function<void(uint64_t bytes, uint64_t total)> on_progress = {};
};

struct GeneratedProfile {
  Profile profile;
  /// What the binary's compiler reads: Gcov for GCC, and otherwise ExtBinary.
  Format format = Format::ExtBinary;
  RecordingReport recordings;
  /// Of the counts in the binary, from 0 to 1: those in code without lines or probes, and those
  /// that its code cannot have given, such as a sample within an instruction. The profile has
  /// neither.
  double share_without_locations = 0;
  double share_impossible = 0;
  /// Sentences about the binary, where it serves less well than it could.
  std::vector<std::string> warnings;
};

/// The profile of a program or a shared library. Each of `recordings` is a perf.data or
/// the text of `perf script`, and "-" is standard input. They are read as streams, so memory does
/// not grow with their length. An error about the build or the recording names its cure.
Result<GeneratedProfile> generate_profile(const std::filesystem::path &binary_path,
                                          const std::vector<std::filesystem::path> &recordings,
                                          const GenerateOptions &options = {});

} // namespace sprof
