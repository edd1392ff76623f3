#pragma once

#include "reader/directory.h"

namespace sprof {

/// Builds `file`'s index again from LLVM's own tables, and compares the bytes. `directory` has all
/// the functions, with their metadata located.
Result<void> check_index(const BinaryFile &file, const Directory &directory,
                         std::span<const Section> sections, unsigned threads);

} // namespace sprof
