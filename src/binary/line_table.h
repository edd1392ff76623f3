// One unit's table of addresses and lines, from `.debug_line`. LLVM's reader always decodes the
// names of files, which few profiles use, and crashes where those are damaged.
#pragma once

#include "binary/elf_file.h"
#include "support/io/cursor.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace sprof::binary {

struct SourceLine {
  /// From 1, or 0 for code that stands for no line.
  uint32_t line = 0;
  /// As DWARF has it.
  uint32_t discriminator = 0;
  /// From 1, or 0 if it is not known.
  uint16_t column = 0;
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

/// The files of the table at the start of `bytes`, by their numbers. `strings` is
/// `.debug_line_str`. A name that is kept elsewhere is empty. The result is of no use if `fault` is
/// set.
std::vector<std::string_view> read_file_names(std::string_view bytes, std::string_view strings,
                                              Fault &fault);

} // namespace sprof::binary
