// The functions that an ELF file's `.symtab` names.
#pragma once

#include "binary/elf_file.h"

#include <span>
#include <string_view>
#include <vector>

namespace sprof::binary {

class SymbolTable {
public:
  struct Symbol {
    AddressRange range;
    /// Ends with a NUL. Measuring each name would read all of them.
    const char *name = nullptr;
  };

  /// Empty if the file has no table. It points into `file`.
  static Result<SymbolTable> read(const ElfFile &file);

  /// By rising address.
  std::span<const Symbol> functions() const { return functions_; }
  /// Several if a function has aliases, or was folded with identical ones.
  std::span<const Symbol> starting_at(uint64_t address) const;
  /// The first symbol of the function that holds `address`, or null.
  const Symbol *containing(uint64_t address) const;

  /// Whether the table has the variable by which LLVM marks flow-sensitive discriminators.
  bool marks_flow_sensitive() const { return marks_flow_sensitive_; }

private:
  std::vector<Symbol> functions_;
  bool marks_flow_sensitive_ = false;
};

} // namespace sprof::binary
