#include "binary/disassembler.h"

#include "support/stable_hash.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>
#include <limits>
#include <mutex>

namespace sprof::binary {
namespace {

struct Processor {
  const char *triple;
  /// Gives the latencies. It does not limit which instructions decode.
  const char *model;
  const char *features;
};

constexpr Processor kX86{"x86_64-unknown-linux-gnu", "skylake-avx512", ""};
constexpr Processor kAArch64{"aarch64-unknown-linux-gnu", "neoverse-n1", "+all"};

const llvm::Target &find_target(const llvm::Triple &triple) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
  });
  std::string unused;
  return *llvm::TargetRegistry::lookupTarget(triple, unused);
}

/// On AArch64 `nop` is hint 0. Other hints mark branch targets and sign pointers.
bool is_nop_hint(const llvm::MCInst &instruction, std::string_view name) {
  return name == "HINT" && instruction.getOperand(0).getImm() == 0;
}

InstructionKind kind_of(const llvm::MCInstrDesc &description, std::string_view name) {
  if (description.isCall()) {
    bool has_target = llvm::any_of(description.operands(), [](const llvm::MCOperandInfo &operand) {
      return operand.OperandType == llvm::MCOI::OPERAND_PCREL;
    });
    return has_target ? InstructionKind::Call : InstructionKind::IndirectCall;
  }
  if (description.isReturn())
    return InstructionKind::Return;
  if (description.isIndirectBranch())
    return InstructionKind::IndirectJump;
  if (description.isBranch())
    return description.isBarrier() ? InstructionKind::Jump : InstructionKind::ConditionalJump;
  if (llvm::is_contained({"TRAP", "INT3", "HLT", "BRK", "UDF"}, name) || name.starts_with("UD1"))
    return InstructionKind::Trap;
  return name.starts_with("NOOP") ? InstructionKind::Nop : InstructionKind::Plain;
}

bool is_indirect(InstructionKind kind) {
  return kind == InstructionKind::IndirectCall || kind == InstructionKind::IndirectJump;
}

} // namespace

struct Disassembler::Target {
  explicit Target(const Processor &processor)
      : triple(processor.triple), factory(find_target(triple)),
        registers(factory.createMCRegInfo(triple)),
        assembly(factory.createMCAsmInfo(*registers, triple, options)),
        subtarget(factory.createMCSubtargetInfo(triple, processor.model, processor.features)),
        opcodes(factory.createMCInstrInfo()),
        analysis(factory.createMCInstrAnalysis(opcodes.get())),
        context(triple, assembly.get(), registers.get(), subtarget.get()),
        decoder(factory.createMCDisassembler(*subtarget, context)) {}

  /// Sets `size` to the bytes that were taken, even by something that is no instruction.
  bool decode(std::string_view bytes, uint64_t address, llvm::MCInst &out, uint64_t &size) const {
    return decoder->getInstruction(out, size, llvm::arrayRefFromStringRef(bytes), address,
                                   llvm::nulls()) != llvm::MCDisassembler::Fail;
  }

  llvm::Triple triple;
  const llvm::Target &factory;
  llvm::MCTargetOptions options;
  std::unique_ptr<llvm::MCRegisterInfo> registers;
  std::unique_ptr<llvm::MCAsmInfo> assembly;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget;
  std::unique_ptr<llvm::MCInstrInfo> opcodes;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis;
  llvm::MCContext context;
  std::unique_ptr<llvm::MCDisassembler> decoder;
};

Disassembler::Disassembler(const ElfFile &file)
    : file_(file),
      target_(std::make_unique<Target>(file.architecture() == Architecture::X86 ? kX86 : kAArch64)),
      by_opcode_(target_->opcodes->getNumOpcodes()) {}

Disassembler::~Disassembler() = default;

Instruction Disassembler::describe_opcode(const llvm::MCInst &instruction) const {
  const llvm::MCInstrDesc &description = target_->opcodes->get(instruction.getOpcode());
  std::string_view name = opcode_name(instruction);
  const llvm::MCSchedModel &model = target_->subtarget->getSchedModel();
  const llvm::MCSchedClassDesc &timing = *model.getSchedClassDesc(description.getSchedClass());
  // The latency of a variant depends on its operands. Those are idioms such as `xor eax, eax`.
  int latency = timing.isValid() && !timing.isVariant()
                    ? llvm::MCSchedModel::computeInstrLatency(*target_->subtarget, timing)
                    : 1;
  return {.operation = static_cast<uint16_t>(stable_hash(name)),
          .kind = kind_of(description, name),
          .latency = static_cast<uint8_t>(
              std::clamp<int>(latency, 1, std::numeric_limits<uint8_t>::max())),
          .loads = description.mayLoad(),
          .stores = description.mayStore()};
}

// rustc and -fno-plt call the functions of other files through the GOT, which never changes.
void Disassembler::resolve_through_got(const llvm::MCInst &decoded,
                                       Instruction &instruction) const {
  std::optional<uint64_t> slot = relative_address(decoded, instruction);
  if (!slot || !file_.got().contains(*slot))
    return;
  instruction.kind = instruction.is_call() ? InstructionKind::Call : InstructionKind::Jump;
  instruction.target = file_.pointer_at(*slot).value_or(0);
}

void Disassembler::decode(AddressRange range, std::vector<Instruction> &out) {
  std::string_view bytes = file_.bytes_at(range.start).substr(0, range.end - range.start);
  bool has_hints = file_.architecture() == Architecture::AArch64;
  uint64_t size = 0;
  for (uint64_t offset = 0; offset < bytes.size(); offset += std::max<uint64_t>(size, 1)) {
    uint64_t address = range.start + offset;
    llvm::MCInst decoded;
    if (!target_->decode(bytes.substr(offset), address, decoded, size))
      continue;
    std::optional<Instruction> &common = by_opcode_[decoded.getOpcode()];
    if (!common)
      common = describe_opcode(decoded);
    Instruction &instruction = out.emplace_back(*common);
    instruction.address = address;
    instruction.size = static_cast<uint8_t>(size);
    if (instruction.kind == InstructionKind::Call || instruction.is_direct_jump())
      target_->analysis->evaluateBranch(decoded, address, size, instruction.target);
    else if (is_indirect(instruction.kind))
      resolve_through_got(decoded, instruction);
    else if (has_hints && is_nop_hint(decoded, opcode_name(decoded)))
      instruction = {.address = address, .size = instruction.size, .kind = InstructionKind::Nop};
  }
}

std::optional<uint64_t> Disassembler::slot_of_plt_entry(uint64_t address) const {
  constexpr size_t kEntryBytes = 16;
  std::string_view bytes = file_.bytes_at(address).substr(0, kEntryBytes);
  if (bytes.size() < kEntryBytes)
    return std::nullopt;
  auto entries = target_->analysis->findPltEntries(address, llvm::arrayRefFromStringRef(bytes),
                                                   *target_->subtarget);
  return entries.empty() ? std::nullopt : std::optional(entries.front().second);
}

llvm::MCInst Disassembler::operands_of(const Instruction &instruction) const {
  llvm::MCInst decoded;
  uint64_t size = 0;
  target_->decode(file_.bytes_at(instruction.address), instruction.address, decoded, size);
  return decoded;
}

std::string_view Disassembler::opcode_name(const llvm::MCInst &instruction) const {
  return target_->opcodes->getName(instruction.getOpcode());
}

std::optional<uint64_t> Disassembler::relative_address(const llvm::MCInst &decoded,
                                                       const Instruction &instruction) const {
  return target_->analysis->evaluateMemoryOperandAddress(decoded, target_->subtarget.get(),
                                                         instruction.address, instruction.size);
}

uint16_t Disassembler::register_number(llvm::MCRegister reg) const {
  return target_->registers->getEncodingValue(reg);
}

} // namespace sprof::binary
