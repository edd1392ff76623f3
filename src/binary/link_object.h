// Makes an object file look like a linked program, so that one reader serves both.
//
// Each section gets the address that its offset in the file suggests, and each function that is
// only declared gets one byte after the end. Then the relocations of the debug information and of
// direct calls are applied. The result can be read, but not run.
#pragma once

#include "binary/elf_file.h"

#include <string>

namespace sprof::binary {

/// The bytes of an ELF file. `object` must be relocatable.
Result<std::string> link_object(const ElfFile &object);

} // namespace sprof::binary
