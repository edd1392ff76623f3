#include "binary/describe_code.h"

#include "support/containers/runs.h"
#include "support/stable_hash.h"

namespace sprof::binary {
namespace {

/// How a scope hangs from the function's own body.
struct Inlining {
  /// False for probes that are listed under another function.
  bool is_in_function = false;
  /// The call in the body that brought it in. Empty for the body itself.
  std::optional<Location> call = {};
  /// Of the names and sites from there down.
  uint64_t path_hash = 0;
};

} // namespace

void add_call(const Binary &binary, const Code &code, const InstructionLocation &at,
              NameTable &names, ProgramFunction &function) {
  const Instruction &instruction = code.instructions[at.instruction];
  bool is_tail_call = instruction.is_direct_jump() && !code.instruction_at(instruction.target);
  if (!at.takes_calls || !(instruction.is_call() || is_tail_call))
    return;
  std::string_view callee = instruction.target == 0 ? "" : binary.callee_at(instruction.target);
  function.calls.push_back(
      {at.location, callee.empty() ? std::nullopt : std::optional(names.intern(callee))});
}

ProgramFunction describe_code(const Binary &binary, const Function &function, const Code &code,
                              const LocationMap &map, NameTable &names) {
  std::string_view name = binary.profile_name(function);
  ProgramFunction described{
      .name = names.intern(name), .optimised = true, .code = CodeKind::MachineCode};

  std::vector<Inlining> inlinings;
  for (const Scope &scope : map.scopes) {
    if (!scope.parent) {
      inlinings.push_back({scope.name == name});
      if (scope.name == name)
        described.checksum = scope.checksum;
      continue;
    }
    Inlining parent = inlinings[*scope.parent];
    if (parent.is_in_function && !parent.call)
      described.calls.push_back({scope.site, names.intern(scope.name)});
    uint64_t step = stable_combine(stable_hash(scope.name), scope.site.key());
    inlinings.push_back({parent.is_in_function, parent.call.value_or(scope.site),
                         stable_combine(parent.path_hash, step)});
  }

  for (const InstructionLocation &each : map.locations) {
    const Inlining &inlining = inlinings[each.scope];
    const Instruction &instruction = code.instructions[each.instruction];
    if (!inlining.is_in_function)
      continue;
    // The length of a jump or of padding depends on where the code lies.
    bool does_work =
        instruction.kind != InstructionKind::Jump && instruction.kind != InstructionKind::Nop;
    uint64_t operation = does_work ? instruction.operation : 0;
    if (inlining.call)
      operation =
          stable_combine(stable_combine(inlining.path_hash, each.location.key()), operation);
    described.places.push_back(
        {inlining.call.value_or(each.location), kNoBlock, static_cast<uint32_t>(operation)});

    if (!inlining.call)
      add_call(binary, code, each, names, described);
  }

  described.places.resize(sort_and_sum(
      std::span(described.places), [](const Place &place) { return place.location; },
      [](Place &into, const Place &from) { into.operations += from.operations; }));
  described.places.shrink_to_fit();
  sort_unique(described.calls);
  return described;
}

} // namespace sprof::binary
