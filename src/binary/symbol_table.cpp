#include "binary/symbol_table.h"

#include <algorithm>
#include <cstring>

namespace sprof::binary {
namespace {

namespace elf = llvm::ELF;

constexpr const char *kFlowSensitiveMarker = "__llvm_fs_discriminator__";

uint64_t start_of(const SymbolTable::Symbol &symbol) { return symbol.range.start; }

} // namespace

Result<SymbolTable> SymbolTable::read(const ElfFile &file) {
  SymbolTable table;
  const ElfFile::Section *section = file.find_section(".symtab");
  if (!section)
    return table;
  auto damaged = [&](llvm::Error cause) {
    return file.error(ErrorCode::Malformed,
                      "damaged symbol table: " + llvm::toString(std::move(cause)));
  };
  auto symbols = file.object().getELFFile().symbols(section);
  if (!symbols)
    return damaged(symbols.takeError());
  auto names = file.object().getELFFile().getStringTableForSymtab(*section);
  if (!names)
    return damaged(names.takeError());

  for (const auto &symbol : *symbols) {
    if (symbol.isUndefined() || symbol.st_name >= names->size())
      continue;
    const char *name = names->data() + symbol.st_name;
    AddressRange range{symbol.st_value, symbol.st_value + symbol.st_size};
    // The marker is a bool, and checking that first leaves most names unread.
    if (symbol.getType() == elf::STT_OBJECT && symbol.st_size == sizeof(bool))
      table.marks_flow_sensitive_ |= std::strcmp(name, kFlowSensitiveMarker) == 0;
    // clang gives no type to the symbols of the pieces that it splits from a function.
    bool may_be_function = symbol.getType() == elf::STT_FUNC || symbol.getType() == elf::STT_NOTYPE;
    if (may_be_function && file.is_code(range))
      table.functions_.push_back({range, name});
  }
  std::ranges::sort(table.functions_, {},
                    [](const Symbol &symbol) { return std::pair(start_of(symbol), symbol.name); });
  file.release(file.contents(section));
  return table;
}

std::span<const SymbolTable::Symbol> SymbolTable::starting_at(uint64_t address) const {
  return std::ranges::equal_range(functions_, address, {}, start_of);
}

const SymbolTable::Symbol *SymbolTable::containing(uint64_t address) const {
  auto after = std::ranges::upper_bound(functions_, address, {}, start_of);
  if (after == functions_.begin())
    return nullptr;
  const Symbol &first = starting_at(start_of(after[-1])).front();
  return first.range.contains(address) ? &first : nullptr;
}

} // namespace sprof::binary
