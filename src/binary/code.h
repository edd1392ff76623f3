// One function's machine code: its instructions, and the basic blocks that they form.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace sprof::binary {

/// What an instruction does to the flow of control.
enum class InstructionKind : uint8_t {
  Plain,
  Nop,
  Call,
  IndirectCall,
  Jump, ///< A tail call, if its target is outside the function.
  ConditionalJump,
  IndirectJump,
  Return,
  Trap, ///< Control does not go on.
};

struct Instruction {
  uint64_t address = 0;
  /// Of a Call, Jump or ConditionalJump, unless it goes through the GOT to another binary;
  /// otherwise 0.
  uint64_t target = 0;
  /// A hash of the mnemonic and the kinds of operands, without registers, constants or addresses.
  uint16_t operation = 0;
  uint8_t size = 0;
  InstructionKind kind = InstructionKind::Plain;
  /// Cycles until the result is ready on a typical server core, if loads hit the cache. At least 1.
  uint8_t latency = 1;
  bool loads = false;
  bool stores = false;

  uint64_t end() const { return address + size; }
  bool is_direct_jump() const {
    return kind == InstructionKind::Jump || kind == InstructionKind::ConditionalJump;
  }
  bool is_call() const {
    return kind == InstructionKind::Call || kind == InstructionKind::IndirectCall;
  }
};

/// Instructions that run one after another. A call does not end a block.
struct BasicBlock {
  /// Positions in Code::instructions: the first, and one past the last.
  uint32_t first = 0;
  uint32_t end = 0;
  /// Positions in Code::blocks, sorted and without repeats. An indirect jump leads to the entries
  /// of its jump table or, if that was not found, to every block that nothing else leads to.
  std::vector<uint32_t> successors = {};
  /// Control can leave the function at the block's end, by a return or a tail call. A block with
  /// neither this nor a successor is a dead end: it traps, or its last call does not come back.
  bool exits = false;
  /// The block is only alignment that is never run. It has no edges.
  bool is_padding = false;
};

struct Code {
  /// By rising address, over all of the function's ranges. Bytes that do not decode are left out.
  std::vector<Instruction> instructions;
  /// By rising address. Every instruction is in one. Landing pads have no predecessor.
  std::vector<BasicBlock> blocks;
  /// The block that callers enter. It is not 0 if a cold piece lies below the entry.
  uint32_t entry_block = 0;

  std::span<const Instruction> instructions_of(const BasicBlock &block) const {
    return std::span(instructions).subspan(block.first, block.end - block.first);
  }

  /// The position of the first instruction at or above `address`, or the number of instructions.
  uint32_t first_from(uint64_t address) const {
    auto found = std::ranges::lower_bound(instructions, address, {}, &Instruction::address);
    return static_cast<uint32_t>(found - instructions.begin());
  }

  /// The position of the instruction that starts at `address`.
  std::optional<uint32_t> instruction_at(uint64_t address) const {
    uint32_t found = first_from(address);
    if (found == instructions.size() || instructions[found].address != address)
      return std::nullopt;
    return found;
  }

  /// The block that holds the instruction at a position.
  uint32_t block_of(uint32_t instruction) const {
    auto found = std::ranges::upper_bound(blocks, instruction, {}, &BasicBlock::end);
    return static_cast<uint32_t>(found - blocks.begin());
  }
};

} // namespace sprof::binary
