// Pseudo-probes: marks that clang puts on the blocks and calls of the source, and whose addresses
// it lists in sections that are not loaded.
#pragma once

#include "binary/elf_file.h"
#include "binary/symbol_table.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace sprof::binary {

class Probes {
public:
  static bool are_in(const ElfFile &file);
  /// Notes where each function's probes are. Both arguments must outlive the result.
  static Result<std::unique_ptr<Probes>> open(const ElfFile &file, const SymbolTable &symbols);

  /// `code` is that of `function`.
  Result<LocationMap> locate(const Function &function, const Code &code) const;
  /// The name that the probes give `function`. Empty if it has none.
  std::string_view name_of(const Function &function) const;

private:
  struct Descriptor {
    uint64_t guid = 0;
    uint64_t checksum = 0;
    std::string_view name;
  };

  /// The probes of a function, or of a piece of one.
  struct Record {
    /// The GUID of the symbol that its addresses count from.
    uint64_t symbol = 0;
    std::string_view bytes;
    /// Where its first step counts from, if that is not the symbol.
    std::optional<uint64_t> origin;
  };

  Probes(const ElfFile &file, const SymbolTable &symbols) : file_(file), symbols_(symbols) {}

  Result<void> index_descriptors();
  Result<void> index_records();
  const Descriptor *find_descriptor(uint64_t guid) const;
  std::span<const Record> records_of(const SymbolTable::Symbol &symbol) const;
  Result<void> locate_record(std::string_view record, uint64_t address, const Code &code,
                             LocationMap &map) const;

  const ElfFile &file_;
  const SymbolTable &symbols_;
  /// By GUID, and then in the file's order.
  std::vector<Descriptor> descriptors_;
  /// By symbol, and then in the file's order.
  std::vector<Record> records_;
};

} // namespace sprof::binary
