// Reads DWARF's entries where they lie. LLVM's own ways of moving between entries first build an
// array of all those in the unit, and keep it, which on a large binary takes most of the memory.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDie.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace sprof::binary {

/// Calls `visit` for the entry at `offset` and for each below it, parents first, with its depth
/// under the first. Only an entry's own attributes can be read, and only during the call. Returns
/// false if the entries are damaged.
bool for_each_entry(llvm::DWARFUnit &unit, uint64_t offset,
                    llvm::function_ref<void(llvm::DWARFDie entry, uint32_t depth)> visit);

/// The entry at `offset`, which is read into `storage`. Invalid if there is none.
llvm::DWARFDie entry_at(llvm::DWARFUnit &unit, uint64_t offset, llvm::DWARFDebugInfoEntry &storage);

/// What the source says of a function.
struct Declaration {
  /// The linkage name, or else the plain one. It may be empty.
  std::string_view name;
  bool is_linkage_name = false;
  uint32_t line = 0;
  /// declaration_of() leaves it empty.
  std::string_view file = {};
};

/// Gathers it from `function`, its abstract origin and its specification. The nearest wins.
/// `supplement` is the DWARF of the supplementary file, or null.
Declaration declaration_of(llvm::DWARFDie function, llvm::DWARFContext *supplement);

/// A source file, as its number in the line table of a unit.
struct FileNumber {
  llvm::DWARFUnit *unit = nullptr;
  uint64_t number = 0;
};

/// The file of `function`, gathered as by declaration_of().
std::optional<FileNumber> file_number_of(llvm::DWARFDie function, llvm::DWARFContext *supplement);

/// The text of an attribute of `entry` itself. Empty if it has none.
std::string_view text_of(llvm::DWARFDie entry, llvm::ArrayRef<llvm::dwarf::Attribute> attributes,
                         llvm::DWARFContext *supplement);

} // namespace sprof::binary
