#pragma once

#include "sprof/result.h"

#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace sprof::ir {

/// Runs a program in `directory`, with no shell, and returns its standard output. If it fails, the
/// error quotes the first error that it printed.
Result<std::unique_ptr<llvm::MemoryBuffer>> capture_output(std::vector<std::string> arguments,
                                                           const std::filesystem::path &directory);

} // namespace sprof::ir
