// Hashes what an instruction does, for Place::operations.
#pragma once

#include <cstdint>

namespace llvm {
class Instruction;
} // namespace llvm

namespace sprof::ir {

/// Covers the operation, its type and its integer constants. It leaves out what changes with no
/// edit to the function: names, and the offsets of fields. It is 0 for an instruction that only
/// passes on control or a value, or becomes no code. Profiles store these hashes, so they are made
/// from words and not from LLVM's enumerations, which each release numbers anew.
uint32_t hash_operation(const llvm::Instruction &instruction);

} // namespace sprof::ir
