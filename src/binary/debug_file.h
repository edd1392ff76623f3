// Finds debug information that was moved out of a binary, where GDB's manual says to look.
#pragma once

#include "binary/elf_file.h"

#include <memory>

namespace sprof::binary {

bool has_dwarf(const ElfFile &file);

/// The file that `options` name or, for a binary without DWARF, the one that belongs to it. Null if
/// there is none. A file of another build is passed over, or is an error if it was named.
Result<std::unique_ptr<ElfFile>> open_debug_file(const ElfFile &binary, const OpenOptions &options);

/// The file in which `dwz` put what `file` shares with others. Null if `file` refers to none.
Result<std::unique_ptr<ElfFile>> open_supplementary_file(const ElfFile &file,
                                                         const OpenOptions &options);

/// The name in the binary's `.gnu_debuglink`, or nothing.
std::string_view debug_link(const ElfFile &binary);

} // namespace sprof::binary
