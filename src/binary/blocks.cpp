#include "binary/blocks.h"

#include <algorithm>

namespace sprof::binary {
namespace {

using Kind = InstructionKind;

bool can_fall_through(const Instruction &instruction) {
  return instruction.kind == Kind::Plain || instruction.kind == Kind::Nop ||
         instruction.kind == Kind::ConditionalJump || instruction.is_call();
}

/// Whether the instruction after the one at `position` starts where that ends.
bool has_neighbour(const Code &code, uint32_t position) {
  return position + 1 < code.instructions.size() &&
         code.instructions[position].end() == code.instructions[position + 1].address;
}

/// The instructions that control reaches other than from the one before.
std::vector<bool> find_targets(const Code &code, uint32_t entry, const JumpTargets &jump_targets) {
  std::vector<bool> is_target(code.instructions.size());
  is_target[entry] = true;
  for (const Instruction &instruction : code.instructions)
    if (instruction.is_direct_jump())
      if (std::optional<uint32_t> target = code.instruction_at(instruction.target))
        is_target[*target] = true;
  for (const auto &[jump, targets] : jump_targets)
    for (uint32_t target : targets)
      is_target[target] = true;
  return is_target;
}

void split_into_blocks(Code &code, const std::vector<bool> &is_target) {
  for (uint32_t i = 0; i < code.instructions.size(); i++) {
    bool is_fallen_into = i > 0 && has_neighbour(code, i - 1) &&
                          can_fall_through(code.instructions[i - 1]) &&
                          !code.blocks.back().is_padding;
    bool is_padding = !is_fallen_into && !is_target[i] && code.instructions[i].kind == Kind::Nop;
    bool continues_padding = is_padding && i > 0 && code.blocks.back().is_padding;
    bool continues_code =
        is_fallen_into && !is_target[i] && code.instructions[i - 1].kind != Kind::ConditionalJump;
    if (!continues_padding && !continues_code)
      code.blocks.push_back({.first = i, .is_padding = is_padding});
    code.blocks.back().end = i + 1;
  }
}

/// Adds every edge but those of indirect jumps without a table, and returns the blocks of those.
std::vector<uint32_t> add_known_edges(Code &code, const JumpTargets &jump_targets) {
  std::vector<uint32_t> unresolved;
  for (uint32_t index = 0; index < code.blocks.size(); index++) {
    BasicBlock &block = code.blocks[index];
    uint32_t position = block.end - 1;
    const Instruction &last = code.instructions[position];
    if (!block.is_padding && can_fall_through(last) && has_neighbour(code, position))
      block.successors.push_back(index + 1);
    if (last.kind == Kind::Return) {
      block.exits = true;
    } else if (last.is_direct_jump()) {
      if (std::optional<uint32_t> target = code.instruction_at(last.target))
        block.successors.push_back(code.block_of(*target));
      else
        block.exits = true;
    } else if (auto table = jump_targets.find(position); table != jump_targets.end()) {
      for (uint32_t target : table->second)
        block.successors.push_back(code.block_of(target));
    } else if (last.kind == Kind::IndirectJump) {
      block.exits = true;
      unresolved.push_back(index);
    }
  }
  return unresolved;
}

std::vector<uint32_t> blocks_without_predecessors(const Code &code) {
  std::vector<bool> is_reached(code.blocks.size());
  is_reached[code.entry_block] = true;
  for (const BasicBlock &block : code.blocks)
    for (uint32_t successor : block.successors)
      is_reached[successor] = true;
  std::vector<uint32_t> unreached;
  for (uint32_t index = 0; index < code.blocks.size(); index++)
    if (!is_reached[index] && !code.blocks[index].is_padding)
      unreached.push_back(index);
  return unreached;
}

} // namespace

void find_blocks(Code &code, uint64_t entry, const JumpTargets &jump_targets) {
  if (code.instructions.empty())
    return;
  uint32_t entry_instruction = code.instruction_at(entry).value_or(0);
  split_into_blocks(code, find_targets(code, entry_instruction, jump_targets));
  code.entry_block = code.block_of(entry_instruction);

  if (std::vector<uint32_t> unresolved = add_known_edges(code, jump_targets); !unresolved.empty()) {
    std::vector<uint32_t> unreached = blocks_without_predecessors(code);
    for (uint32_t index : unresolved)
      code.blocks[index].successors = unreached;
  }
  for (BasicBlock &block : code.blocks) {
    std::ranges::sort(block.successors);
    block.successors.erase(std::ranges::unique(block.successors).begin(), block.successors.end());
  }
}

} // namespace sprof::binary
