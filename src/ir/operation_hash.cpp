#include "ir/operation_hash.h"

#include "support/stable_hash.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>

namespace sprof::ir {
namespace {

bool does_nothing(const llvm::Instruction &instruction) {
  if (const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return intrinsic->isAssumeLikeIntrinsic();
  const auto *branch = llvm::dyn_cast<llvm::BranchInst>(&instruction);
  return llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction) ||
         (branch && branch->isUnconditional());
}

// A call becomes an invoke whenever a destructor comes into scope.
llvm::StringRef operation_name(const llvm::Instruction &instruction) {
  if (const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction))
    return llvm::Intrinsic::getBaseName(intrinsic->getIntrinsicID());
  if (const auto *comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction))
    return llvm::CmpInst::getPredicateName(comparison->getPredicate());
  return llvm::isa<llvm::CallBase>(instruction) ? "call" : instruction.getOpcodeName();
}

// The constants of these are offsets and sizes, line numbers for messages, or a switch's cases,
// which change whenever an enumeration grows.
bool has_incidental_constants(const llvm::Instruction &instruction) {
  return llvm::isa<llvm::GetElementPtrInst, llvm::CallBase, llvm::SwitchInst>(instruction);
}

} // namespace

uint32_t hash_operation(const llvm::Instruction &instruction) {
  // Whether a field needs an address of its own depends only on whether it comes first.
  const auto *address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
  if (does_nothing(instruction) || (address && address->hasAllConstantIndices()))
    return 0;
  uint64_t hash = stable_combine(stable_hash(operation_name(instruction)),
                                 instruction.getType()->getScalarSizeInBits());
  if (!has_incidental_constants(instruction))
    for (const llvm::Value *operand : instruction.operands())
      if (const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(operand))
        hash = stable_combine(hash, constant->getLimitedValue());
  return static_cast<uint32_t>(hash);
}

} // namespace sprof::ir
