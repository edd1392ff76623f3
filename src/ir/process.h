#pragma once

#include "sprof/result.h"

#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace sprof::ir {

/// Has either an output or a failure.
struct CommandResult {
  std::unique_ptr<llvm::MemoryBuffer> output = {};
  /// What a program that succeeded wrote to standard error.
  std::string messages = {};
  /// Why the program could not be run, or the first error that it printed.
  std::optional<Error> failure = {};
};

/// An absolute path in $TMPDIR. The caller removes it.
Result<std::filesystem::path> make_temporary_folder();

/// Runs a program in `directory`, with no shell. An error is one that says nothing about the
/// command: the system has no process, memory or temporary file to spare.
Result<CommandResult> run_command(std::vector<std::string> arguments,
                                  const std::filesystem::path &directory);

} // namespace sprof::ir
