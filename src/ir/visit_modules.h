// Finding and parsing the modules in files and archives.
#pragma once

#include "sprof/result.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace llvm {
class Module;
} // namespace llvm

namespace sprof::ir {

struct ModuleVisitor {
  /// Gets a module that has passed the verifier, and may change it.
  llvm::function_ref<Result<void>(llvm::Module &)> module;
  /// Gets a linked program, or an object without IR. Returns whether it could describe that.
  llvm::function_ref<Result<bool>(llvm::MemoryBufferRef)> machine_code;
  /// Gets each function of an object that could not be described.
  llvm::function_ref<void(llvm::StringRef)> native_function;
};

/// Visits all that a file holds, one module in memory at a time.
Result<void> visit_modules(llvm::MemoryBufferRef file, const ModuleVisitor &visit);

} // namespace sprof::ir
