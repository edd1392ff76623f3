// From a module to a Program. An inlined instruction's debug location is a chain of frames; the
// innermost gives a place in the inlined function, and each of the others a call in its caller.
#include "ir/describe.h"

#include "ir/operation_hash.h"
#include "sprof/ir.h"
#include "support/containers/runs.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PseudoProbe.h>

#include <algorithm>
#include <deque>

namespace sprof::ir {
namespace {

using llvm::DILocation;
using llvm::StringRef;

// LLVM keeps 16 bits of a line's offset, so a line above the function's first wraps around.
constexpr uint32_t kLineOffsetMask = 0xffff;

StringRef profile_name_of(const llvm::DISubprogram &subprogram) {
  return subprogram.getLinkageName().empty() ? subprogram.getName() : subprogram.getLinkageName();
}

SuffixPolicy policy_of(const llvm::Function &function) {
  StringRef policy =
      function.getFnAttribute("sample-profile-suffix-elision-policy").getValueAsString();
  return llvm::StringSwitch<SuffixPolicy>(policy)
      .Case("selected", SuffixPolicy::Selected)
      .Case("none", SuffixPolicy::None)
      .Default(SuffixPolicy::All);
}

/// Leaves one place for each location and block.
void sum_operations(std::vector<Place> &places) {
  places.resize(sort_and_sum(
      std::span(places), [](const Place &place) { return std::pair(place.location, place.block); },
      [](Place &into, const Place &from) { into.operations += from.operations; }));
}

class Describer {
public:
  Describer(const llvm::Module &module, const ModuleState &state)
      : module_(module), state_(state) {}

  Program describe() && {
    program_.probe_based = state_.has_probes;
    read_checksums();
    for (const llvm::Function &function : module_) {
      if (!function.empty() && function.getSubprogram())
        add_definition(function);
      else if (!function.isIntrinsic())
        program_.elsewhere.push_back(intern(function.getName()));
    }
    for (const llvm::GlobalAlias &alias : module_.aliases()) {
      program_.elsewhere.push_back(intern(alias.getName()));
      if (const auto *function = llvm::dyn_cast_or_null<llvm::Function>(alias.getAliaseeObject()))
        program_.aliases.push_back({intern(alias.getName()), source_name(*function)});
    }
    // A function that has a checksum but no code left was inlined and then optimised away.
    for (auto [name, checksum] : checksums_)
      if (!described_.contains(name))
        inlined_function(name);

    for (ProgramFunction &function : functions_) {
      sum_operations(function.places);
      sort_unique(function.calls);
      sort_unique(function.edges);
      program_.functions.push_back(std::move(function));
    }
    return std::move(program_);
  }

private:
  NameId intern(StringRef name) { return program_.names.intern(std::string_view(name)); }

  // Each descriptor is !{i64 GUID, i64 checksum, !"name"}.
  void read_checksums() {
    constexpr unsigned kChecksumOperand = 1;
    constexpr unsigned kNameOperand = 2;
    constexpr unsigned kOperandCount = 3;
    const auto *descriptors = module_.getNamedMetadata(llvm::PseudoProbeDescMetadataName);
    if (!descriptors)
      return;
    for (const llvm::MDNode *descriptor : descriptors->operands()) {
      if (descriptor->getNumOperands() != kOperandCount)
        continue;
      auto *checksum = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(
          descriptor->getOperand(kChecksumOperand));
      auto *name = llvm::dyn_cast_or_null<llvm::MDString>(descriptor->getOperand(kNameOperand));
      if (checksum && name)
        checksums_.try_emplace(name->getString(), checksum->getLimitedValue());
    }
  }

  ProgramFunction &add_function(NameId name, StringRef debug_name) {
    described_.insert(debug_name);
    return functions_.emplace_back(ProgramFunction{
        .name = name, .checksum = checksums_.lookup(debug_name), .code = CodeKind::LlvmIr});
  }

  // One description serves all the inlined copies of a function.
  ProgramFunction &inlined_function(StringRef name) {
    ProgramFunction *&function = inlined_[name];
    if (!function) {
      function = &add_function(intern(name), name);
      function->optimised = true;
    }
    return *function;
  }

  // The optimiser names a copy or a part of `f` "f.suffix", and its samples are recorded under `f`.
  NameId source_name(const llvm::GlobalValue &value) {
    const auto *function = llvm::dyn_cast<llvm::Function>(&value);
    if (state_.stage != Stage::Optimised || !function || !function->getSubprogram())
      return intern(value.getName());
    StringRef original = profile_name_of(*function->getSubprogram());
    StringRef suffix = value.getName();
    if (!suffix.consume_front(original) || !suffix.starts_with("."))
      return intern(value.getName());
    program_.elsewhere.push_back(intern(value.getName()));
    return intern(original);
  }

  std::optional<NameId> callee_of(const llvm::CallBase &call) {
    const auto *callee =
        llvm::dyn_cast<llvm::GlobalValue>(call.getCalledOperand()->stripPointerCastsAndAliases());
    if (!callee)
      return std::nullopt;
    auto [known, is_new] = callees_.try_emplace(callee);
    if (is_new)
      known->second = source_name(*callee);
    return known->second;
  }

  std::optional<Location> line_of(const DILocation &frame) const {
    if (frame.getLine() == 0)
      return std::nullopt;
    return Location{(frame.getLine() - frame.getScope()->getSubprogram()->getLine()) &
                        kLineOffsetMask,
                    DILocation::getBaseDiscriminatorFromDiscriminator(frame.getDiscriminator(),
                                                                      state_.flow_sensitive)};
  }

  std::optional<Location> call_site_of(const DILocation &frame) const {
    if (!state_.has_probes)
      return line_of(frame);
    if (!DILocation::isPseudoProbeDiscriminator(frame.getDiscriminator()))
      return std::nullopt;
    return Location{
        llvm::PseudoProbeDwarfDiscriminator::extractProbeIndex(frame.getDiscriminator())};
  }

  std::optional<Location> location_of(const llvm::Instruction &instruction) const {
    if (state_.has_probes) {
      std::optional<llvm::PseudoProbe> probe = llvm::extractProbe(instruction);
      return probe ? std::optional(Location{probe->Id}) : std::nullopt;
    }
    // An intrinsic that becomes code, such as memcpy, has samples that help to align its
    // neighbours.
    const auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    bool becomes_no_code =
        llvm::isa<llvm::PHINode>(instruction) || (intrinsic && intrinsic->isAssumeLikeIntrinsic());
    if (!instruction.getDebugLoc() || becomes_no_code)
      return std::nullopt;
    return line_of(*instruction.getDebugLoc());
  }

  static StringRef function_name_at(const DILocation &frame) {
    return profile_name_of(*frame.getScope()->getSubprogram());
  }

  // Adds `location` to the function whose source `frame` is in, and returns that function. The
  // blocks of `outer` mean nothing to a function that was inlined into it.
  ProgramFunction &add_place(ProgramFunction &outer, const DILocation *frame, Location location,
                             uint32_t block) {
    bool inlined = frame && frame->getInlinedAt();
    ProgramFunction &owner = inlined ? inlined_function(function_name_at(*frame)) : outer;
    owner.places.push_back({location, inlined ? kNoBlock : block});
    return owner;
  }

  // Adds the calls that were inlined to bring the code of `frame` into `outer`.
  void add_inlined_calls(ProgramFunction &outer, const DILocation *frame, uint32_t block) {
    for (; frame && frame->getInlinedAt(); frame = frame->getInlinedAt()) {
      const DILocation *site = frame->getInlinedAt();
      if (!inlined_sites_.insert({site, frame->getScope()->getSubprogram()}).second)
        return;
      NameId callee = inlined_function(function_name_at(*frame)).name;
      if (std::optional<Location> location = call_site_of(*site))
        add_place(outer, site, *location, block).calls.push_back({*location, callee});
    }
  }

  void add_instruction(ProgramFunction &outer, const llvm::Instruction &instruction,
                       uint32_t block) {
    const DILocation *frame = instruction.getDebugLoc();
    add_inlined_calls(outer, frame, block);
    std::optional<Location> location = location_of(instruction);
    if (!location) {
      // A probe stands for all the code of its block.
      if (state_.has_probes)
        unplaced_operations_ += hash_operation(instruction);
      return;
    }
    ProgramFunction &owner = add_place(outer, frame, *location, block);
    if (&owner == &outer)
      outer.places.back().operations = hash_operation(instruction);
    const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    bool calls_function =
        call && !call->isInlineAsm() && call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic;
    if (calls_function)
      owner.calls.push_back({*location, callee_of(*call)});
  }

  void add_definition(const llvm::Function &function) {
    ProgramFunction &described =
        add_function(source_name(function), profile_name_of(*function.getSubprogram()));
    described.policy = policy_of(function);
    described.optimised = state_.stage == Stage::Optimised;

    llvm::DenseMap<const llvm::BasicBlock *, uint32_t> numbers;
    for (const llvm::BasicBlock &block : function)
      numbers.try_emplace(&block, numbers.size());
    inlined_sites_.clear();
    for (const llvm::BasicBlock &block : function) {
      uint32_t number = numbers.lookup(&block);
      unplaced_operations_ = 0;
      for (const llvm::Instruction &instruction : block)
        add_instruction(described, instruction, number);
      if (!described.places.empty() && described.places.back().block == number)
        described.places.back().operations += unplaced_operations_;
      if (llvm::isa<llvm::UnreachableInst, llvm::ResumeInst>(block.getTerminator()))
        described.dead_ends.push_back(number);
      for (const llvm::BasicBlock *successor : llvm::successors(&block))
        if (!successor->isEHPad())
          described.edges.push_back({number, numbers.lookup(successor)});
    }
    if (!state_.has_probes)
      add_prologue(*function.getSubprogram(), described);
  }

  // The prologue, which the back end adds, is at the opening brace.
  static void add_prologue(const llvm::DISubprogram &subprogram, ProgramFunction &function) {
    if (subprogram.getScopeLine() < subprogram.getLine())
      return;
    uint32_t line = subprogram.getScopeLine() - subprogram.getLine();
    if (std::ranges::none_of(function.places,
                             [&](const Place &place) { return place.location.line == line; }))
      function.prologue = line;
    function.places.push_back({{line}, 0});
  }

  const llvm::Module &module_;
  const ModuleState &state_;
  Program program_;
  /// A deque, so that references stay valid while inlined functions are added.
  std::deque<ProgramFunction> functions_;
  // These three go by the name in the debug information.
  llvm::MapVector<StringRef, uint64_t> checksums_;
  llvm::DenseSet<StringRef> described_;
  llvm::DenseMap<StringRef, ProgramFunction *> inlined_;

  llvm::DenseMap<const llvm::GlobalValue *, NameId> callees_;
  /// Of the instructions in the current block that have no probe of their own.
  uint32_t unplaced_operations_ = 0;
  /// The inlined calls of the current definition that have been added, with their callees.
  llvm::DenseSet<std::pair<const DILocation *, const llvm::DISubprogram *>> inlined_sites_;
};

} // namespace

Program describe(const llvm::Module &module, const ModuleState &state) {
  return Describer(module, state).describe();
}

Program describe_module(const llvm::Module &module) {
  return describe(module, inspect_module(module));
}

} // namespace sprof::ir
