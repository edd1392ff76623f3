// A binary's DWARF, read a unit at a time. It gives what the source says, and knows nothing of how
// a profile spells that.
#pragma once

#include "binary/dwarf_entries.h"
#include "binary/elf_file.h"
#include "binary/line_table.h"
#include "binary/range_index.h"

#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace sprof::binary {

/// A function's body, or a copy of another that was inlined into it.
struct InlineScope {
  Declaration function;
  /// An earlier scope; empty for the first.
  std::optional<uint32_t> parent;
  SourceLine call;
  std::vector<AddressRange> ranges;
};

class DebugInfo {
public:
  /// `file` has the DWARF of `binary`, and may be that file. Both must outlive the result.
  static Result<std::unique_ptr<DebugInfo>> open(const ElfFile &binary, const ElfFile &file,
                                                 const OpenOptions &options);

  /// Whether any unit has code.
  bool describes_code() const { return !unit_by_address_.items().empty(); }

  /// The function that holds `address`, or null. `complete` is shown each function once.
  Result<const Function *> function_at(uint64_t address,
                                       llvm::function_ref<void(Function &)> complete);
  /// An address in each function.
  Result<std::vector<uint64_t>> function_addresses();

  /// Parents first. The first is the function's own body.
  Result<std::vector<InlineScope>> inline_scopes(Function::DebugEntry function);
  /// The line of each of `instructions`, which belong to `function`.
  Result<std::vector<SourceLine>> lines(Function::DebugEntry function,
                                        std::span<const Instruction> instructions);

private:
  struct Unit {
    /// In the binary. With split DWARF it is only a skeleton, with the line table.
    llvm::DWARFUnit *linked = nullptr;
    /// The unit that has the functions. It and the members below are set by scan().
    llvm::DWARFUnit *full = nullptr;
    Compiler compiler = {};
    /// The offsets of the functions' entries.
    RangeIndex<uint64_t> functions = {};
  };

  DebugInfo(const ElfFile &binary, const ElfFile &file) : binary_(binary), file_(file) {}

  std::unique_ptr<llvm::DWARFContext> make_context(const ElfFile &file, const std::string &dwp);
  void index_units();
  Result<void> scan(Unit &unit);
  void release(const llvm::DWARFUnit &unit) const;
  Result<llvm::DWARFUnit *> find_full_unit(llvm::DWARFUnit &linked) const;
  std::vector<AddressRange> code_ranges(llvm::DWARFDie entry) const;
  Result<Declaration> declaration_in(const Unit &unit, llvm::DWARFDie function);
  Result<std::string_view> line_table_bytes(llvm::DWARFUnit &unit) const;
  Error damaged_line_table(llvm::DWARFUnit &unit, const Fault &fault) const;
  Result<void> load_line_table(uint32_t unit);
  Error damaged(const char *section, uint64_t offset, const std::string &what) const;

  const ElfFile &binary_;
  const ElfFile &file_;
  std::unique_ptr<ElfFile> supplementary_file_;
  /// The first thing that LLVM complained of.
  std::string complaint_;
  std::unique_ptr<llvm::DWARFContext> context_;
  std::unique_ptr<llvm::DWARFContext> supplement_;

  std::vector<Unit> units_;
  RangeIndex<uint32_t> unit_by_address_;
  std::map<Function::DebugEntry, Function> functions_;

  /// By number, for each unit whose files were asked for.
  std::map<const llvm::DWARFUnit *, std::vector<std::string_view>> file_names_;

  /// The last that was asked for.
  LineTable line_table_;
  std::optional<uint32_t> line_table_unit_;
};

} // namespace sprof::binary
