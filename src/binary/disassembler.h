// Bytes to instructions, by LLVM's MC layer.
#pragma once

#include "binary/elf_file.h"

#include <llvm/MC/MCInst.h>

#include <memory>
#include <string_view>
#include <vector>

namespace sprof::binary {

class Disassembler {
public:
  /// `file` must outlive it.
  explicit Disassembler(const ElfFile &file);
  ~Disassembler();

  /// Appends the instructions of `range`, passing over bytes that are none.
  void decode(AddressRange range, std::vector<Instruction> &out);

  /// The address of the pointer that the PLT entry at `address` jumps through, if there is one.
  std::optional<uint64_t> slot_of_plt_entry(uint64_t address) const;

  /// One of those instructions with its operands.
  llvm::MCInst operands_of(const Instruction &instruction) const;
  /// LLVM's name for the opcode, such as "LEA64r".
  std::string_view opcode_name(const llvm::MCInst &instruction) const;
  /// The address of a memory operand that is relative to the program counter.
  std::optional<uint64_t> relative_address(const llvm::MCInst &decoded,
                                           const Instruction &instruction) const;
  /// The number in the processor's encoding, which is the same for all widths of a register.
  uint16_t register_number(llvm::MCRegister reg) const;

private:
  struct Target;

  Instruction describe_opcode(const llvm::MCInst &instruction) const;
  void resolve_through_got(const llvm::MCInst &decoded, Instruction &instruction) const;

  const ElfFile &file_;
  std::unique_ptr<Target> target_;
  /// What all instructions of an opcode have in common, once it has been met.
  std::vector<std::optional<Instruction>> by_opcode_;
};

} // namespace sprof::binary
