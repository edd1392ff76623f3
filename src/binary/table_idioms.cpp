#include "binary/table_idioms.h"

#include <llvm/ADT/StringSwitch.h>

#include <array>
#include <map>

namespace sprof::binary {
namespace {

/// Is shown a function's instructions in order.
class IdiomFinder {
public:
  explicit IdiomFinder(const Disassembler &disassembler) : disassembler_(disassembler) {}

  TableIdioms find(Architecture architecture, std::span<const Instruction> instructions) {
    for (const Instruction &instruction : instructions) {
      decoded_ = disassembler_.operands_of(instruction);
      if (auto size = size_by_block_.find(instruction.address); size != size_by_block_.end())
        jump_.size = size->second;
      if (architecture == Architecture::X86)
        visit_x86(instruction);
      else
        visit_aarch64(instruction);
      if (instruction.kind == InstructionKind::IndirectJump && jump_.entry_bytes != 0) {
        jump_.instruction = position_;
        found_.jumps.push_back(jump_);
      }
      if (instruction.kind != InstructionKind::Plain && instruction.kind != InstructionKind::Nop)
        start_block();
      position_++;
    }
    return std::move(found_);
  }

private:
  uint16_t reg(unsigned operand) const {
    return disassembler_.register_number(decoded_.getOperand(operand).getReg());
  }
  bool has_reg(unsigned operand) const { return decoded_.getOperand(operand).getReg().isValid(); }
  uint64_t constant(unsigned operand) const { return decoded_.getOperand(operand).getImm(); }

  void start_block() {
    jump_ = {};
    compared_.reset();
  }

  /// An index is in range where an unsigned comparison finds it no higher than the last.
  void read_aarch64_range_check(const Instruction &branch) {
    constexpr uint64_t kHigher = 8;
    constexpr uint64_t kLowerOrSame = 9;
    if (constant(0) == kHigher)
      size_by_block_[branch.end()] = *compared_ + 1;
    else if (constant(0) == kLowerOrSame)
      size_by_block_[branch.target] = *compared_ + 1;
  }

  void visit_x86(const Instruction &instruction) {
    std::string_view name = disassembler_.opcode_name(decoded_);
    if (name == "LEA64r") {
      if (auto address = disassembler_.relative_address(decoded_, instruction))
        found_.loads.push_back({position_, reg(0), *address});
    } else if (name == "MOVSX64rm32") {
      read_x86_entry(1, sizeof(int32_t));
    } else if (name == "MOV64rm") {
      read_x86_entry(1, sizeof(uint64_t));
    } else if (name == "JMP64m") {
      jump_ = {};
      read_x86_entry(0, sizeof(uint64_t));
    }
  }

  /// A memory operand is five: base, scale, index, displacement and segment.
  void read_x86_entry(unsigned base, uint8_t entry_bytes) {
    unsigned scale = base + 1;
    unsigned index = base + 2;
    unsigned displacement = base + 3;
    if (!has_reg(index) || constant(scale) != entry_bytes)
      return;
    if (!has_reg(base))
      jump_ = {.address = constant(displacement), .entry_bytes = entry_bytes};
    else if (constant(displacement) == 0)
      jump_ = {.reg = reg(base), .entry_bytes = entry_bytes};
  }

  void visit_aarch64(const Instruction &instruction) {
    constexpr uint64_t kPageBytes = 4096;
    std::string_view name = disassembler_.opcode_name(decoded_);
    auto entry_bytes = llvm::StringSwitch<uint8_t>(name)
                           .StartsWith("LDRBBro", sizeof(uint8_t))
                           .StartsWith("LDRHHro", sizeof(uint16_t))
                           .StartsWith("LDRSWro", sizeof(int32_t))
                           .StartsWith("LDRWro", sizeof(int32_t))
                           .StartsWith("LDRXro", sizeof(uint64_t))
                           .Default(0);
    if (entry_bytes != 0) {
      jump_.reg = reg(1);
      jump_.entry_bytes = entry_bytes;
      jump_.is_signed = entry_bytes == sizeof(int32_t);
    } else if (name == "ADRP") {
      pages_.at(reg(0)) = instruction.address / kPageBytes * kPageBytes + constant(1) * kPageBytes;
    } else if (name == "ADDXri" && pages_.at(reg(1))) {
      found_.loads.push_back({position_, reg(0), *pages_.at(reg(1)) + constant(2)});
      pages_.at(reg(0)).reset();
    } else if (name == "ADR") {
      // The linker also makes an `adr` of the `adrp` and `add` for a table that is near.
      uint64_t address = instruction.address + constant(1);
      found_.loads.push_back({position_, reg(0), address});
      jump_.origin = address;
    } else if (name == "SUBSWri" || name == "SUBSXri") {
      compared_ = constant(2);
    } else if (name == "Bcc" && compared_) {
      read_aarch64_range_check(instruction);
    } else if (name == "ADDXrs" || name == "ADDXrx") {
      // Below the kind of shift or extension is its amount. The signed extensions have bit 5.
      constexpr uint64_t kAmountMask = 7;
      constexpr uint64_t kSignedExtension = 1 << 5;
      jump_.shift = constant(3) & kAmountMask;
      jump_.is_signed |= name == "ADDXrx" && (constant(3) & kSignedExtension) != 0;
    }
  }

  static constexpr size_t kAArch64Registers = 32;

  const Disassembler &disassembler_;
  TableIdioms found_;
  uint32_t position_ = 0;
  llvm::MCInst decoded_;
  /// What the block so far says of a jump at its end.
  TableJump jump_;
  /// The last constant that the block compared with.
  std::optional<uint64_t> compared_;
  /// The sizes that range checks show, by the address of the block where they hold.
  std::map<uint64_t, uint64_t> size_by_block_;
  std::array<std::optional<uint64_t>, kAArch64Registers> pages_;
};

} // namespace

TableIdioms find_table_idioms(Architecture architecture, const Disassembler &disassembler,
                              std::span<const Instruction> instructions) {
  return IdiomFinder(disassembler).find(architecture, instructions);
}

} // namespace sprof::binary
