// The instructions with which compilers jump through a table, for a `switch` or a computed `goto`.
//
//     x86-64   lea     rcx, [rip + table]        jmp  [table + 8*rax]
//              movsxd  rax, [rcx + 4*rax]
//              add     rax, rcx                  jmp  [rcx + 8*rax]
//              jmp     rax
//
//     AArch64  cmp     w8, #last
//              b.hi    default
//              adrp    x9, table
//              add     x9, x9, :lo12:table
//              adr     x10, origin
//              ldrb    w11, [x9, x8]             or ldrh, ldrsw, ldr
//              add     x10, x10, x11, lsl #2     GCC extends the sign here
//              br      x10
//
// The table's address is often loaded long before the jump, outside a loop.
#pragma once

#include "binary/disassembler.h"

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace sprof::binary {

/// An instruction that puts a constant address in a register.
struct AddressLoad {
  uint32_t instruction = 0;
  uint16_t reg = 0;
  uint64_t address = 0;
};

/// How an indirect jump reads its table.
struct TableJump {
  uint32_t instruction = 0;
  /// The table is at `address`, if that is known, and otherwise where `reg` points.
  std::optional<uint64_t> address = {};
  uint16_t reg = 0;
  /// An entry of 8 bytes is a pointer. A smaller one is shifted left, and added to `origin` or else
  /// to the table's address.
  uint8_t entry_bytes = 0;
  bool is_signed = true;
  uint8_t shift = 0;
  std::optional<uint64_t> origin = {};
  /// The number of entries, if a comparison shows it.
  std::optional<uint64_t> size = {};
};

/// Each by rising instruction.
struct TableIdioms {
  std::vector<AddressLoad> loads;
  std::vector<TableJump> jumps;
};

TableIdioms find_table_idioms(Architecture architecture, const Disassembler &disassembler,
                              std::span<const Instruction> instructions);

} // namespace sprof::binary
