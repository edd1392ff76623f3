// Describes one file, or what one command of a build gives.
#pragma once

#include "ir/description_cache.h"

#include <llvm/Support/MemoryBufferRef.h>

namespace sprof::ir {

/// Its const members may be called from any thread.
class InputDescriber {
public:
  /// Borrows all three.
  InputDescriber(const Traits &profile, const MachineCodeDescriber &machine_code,
                 DescriptionCache &cache)
      : profile_(profile), machine_code_(machine_code), cache_(cache) {}

  Result<DescribedInput> contents(llvm::MemoryBufferRef file, bool from_front_end = false) const;
  Result<DescribedInput> file(const std::filesystem::path &path, const FileOptions &options) const;
  /// A source that does not compile is no error: the rest of the build is still worth describing.
  Result<DescribedInput> command(const CompileCommand &command) const;

private:
  Result<Program> describe_machine_code(llvm::MemoryBufferRef file) const;
  Result<bool> add_machine_code(llvm::MemoryBufferRef file, DescribedInput &input) const;

  const Traits &profile_;
  const MachineCodeDescriber &machine_code_;
  DescriptionCache &cache_;
};

} // namespace sprof::ir
