// One unit's table of addresses and lines, from `.debug_line`. LLVM's reader also decodes the names
// of files, which a profile does not use, and crashes where those are damaged.
#pragma once

#include "binary/elf_file.h"
#include "support/io/cursor.h"

#include <cstdint>
#include <vector>

namespace sprof::binary {

struct SourceLine {
  /// From 1, or 0 for code that stands for no line.
  uint32_t line = 0;
  /// As DWARF has it.
  uint32_t discriminator = 0;
};

class LineTable {
public:
  /// It lasts until the next row's address.
  struct Row {
    uint64_t address = 0;
    SourceLine source;
  };

  LineTable() = default;
  /// Reads the table at the start of `bytes`, without the rows for code that `binary` lacks. It is
  /// of no use if `fault` is set.
  LineTable(std::string_view bytes, const ElfFile &binary, Fault &fault);

  SourceLine at(uint64_t address) const;

private:
  /// By rising address. Of several at one address, the last counts.
  std::vector<Row> rows_;
};

} // namespace sprof::binary
