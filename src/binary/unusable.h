// Why no profile can be made from a file, and what to do about it.
#pragma once

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

namespace sprof::binary {

/// An error unless `file` is a program or a shared library, with its code.
Result<void> check_is_linked_code(const ElfFile &file);

/// For a binary that has neither lines nor usable probes.
Error explain_missing_locations(const ElfFile &file, const SymbolTable &symbols);

} // namespace sprof::binary
