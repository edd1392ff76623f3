#include "binary/jump_tables.h"

#include "binary/fields.h"
#include "binary/table_idioms.h"

#include <llvm/Support/MathExtras.h>

#include <climits>
#include <limits>
#include <set>

namespace sprof::binary {
namespace {

class TableReader {
public:
  TableReader(const ElfFile &file, const Code &code, const TableIdioms &idioms)
      : file_(file), code_(code), loads_(idioms.loads) {
    for (const AddressLoad &load : idioms.loads)
      data_starts_.insert(load.address);
    for (const TableJump &jump : idioms.jumps)
      if (jump.address)
        data_starts_.insert(*jump.address);
  }

  std::vector<uint32_t> targets_of(const TableJump &jump) const {
    if (jump.address)
      return read_table(jump, *jump.address);
    // The load that reaches the jump is nearly always the nearest above it. Failing that, it is in
    // a block that was laid out further down.
    auto below = std::ranges::upper_bound(loads_, jump.instruction, {}, &AddressLoad::instruction);
    size_t above = below - loads_.begin();
    for (size_t step = 1; step <= loads_.size(); step++) {
      const AddressLoad &load = loads_[(above + loads_.size() - step) % loads_.size()];
      if (load.reg != jump.reg)
        continue;
      if (std::vector<uint32_t> targets = read_table(jump, load.address); !targets.empty())
        return targets;
    }
    return {};
  }

private:
  std::optional<uint64_t> read_entry(const TableJump &jump, uint64_t table, uint64_t at) const {
    if (jump.entry_bytes == sizeof(uint64_t))
      return file_.pointer_at(at);
    Fault fault;
    Cursor in(file_.bytes_at(at), fault);
    uint64_t entry = read_unsigned(in, jump.entry_bytes, "an entry");
    if (fault)
      return std::nullopt;
    if (jump.is_signed)
      entry = llvm::SignExtend64(entry, jump.entry_bytes * CHAR_BIT);
    return jump.origin.value_or(table) + (entry << jump.shift);
  }

  /// A table ends at its size, at other data, or at an entry that leads to no instruction.
  std::vector<uint32_t> read_table(const TableJump &jump, uint64_t table) const {
    // Almost any byte or pair of bytes would pass for an entry.
    bool needs_size = jump.entry_bytes < sizeof(int32_t);
    if (needs_size && !jump.size)
      return {};
    auto next_data = data_starts_.upper_bound(table);
    uint64_t end =
        next_data == data_starts_.end() ? std::numeric_limits<uint64_t>::max() : *next_data;
    if (needs_size)
      end = std::min(end, table + *jump.size * jump.entry_bytes);

    std::vector<uint32_t> targets;
    for (uint64_t at = table; at < end; at += jump.entry_bytes) {
      std::optional<uint64_t> target = read_entry(jump, table, at);
      // clang sends a case that cannot happen to the end of the function.
      if (target == code_.instructions.back().end())
        continue;
      std::optional<uint32_t> instruction = target ? code_.instruction_at(*target) : std::nullopt;
      if (!instruction)
        break;
      targets.push_back(*instruction);
    }
    return targets;
  }

  const ElfFile &file_;
  const Code &code_;
  std::span<const AddressLoad> loads_;
  std::set<uint64_t> data_starts_;
};

} // namespace

JumpTargets find_jump_targets(const ElfFile &file, const Disassembler &disassembler,
                              const Code &code) {
  JumpTargets found;
  if (std::ranges::count(code.instructions, InstructionKind::IndirectJump, &Instruction::kind) == 0)
    return found;
  TableIdioms idioms = find_table_idioms(file.architecture(), disassembler, code.instructions);
  TableReader reader(file, code, idioms);
  for (const TableJump &jump : idioms.jumps)
    if (std::vector<uint32_t> targets = reader.targets_of(jump); !targets.empty())
      found.emplace(jump.instruction, std::move(targets));
  return found;
}

} // namespace sprof::binary
