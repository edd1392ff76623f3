#include "sprof/program.h"

#include "program/unite_copies.h"

#include <utility>

namespace sprof {
namespace {

using ProfileBody = Body<SampledCall<NameId>>;

/// `ids` leads from the profile's names to the program's.
void add_function(NameId name, ProfileBody body, std::span<const NameId> ids, Program &program) {
  ProgramFunction &function = program.functions.emplace_back();
  function.name = name;
  function.policy = SuffixPolicy::None;
  function.checksum = body.checksums.only().value_or(0);
  function.optimised = true;
  function.counts = std::move(body.lines);
  function.calls.reserve(body.calls.size());
  for (const SampledCall<NameId> &call : body.calls)
    function.calls.push_back({call.location, ids[index_of(call.callee)]});
}

} // namespace

void Program::append(Program other) {
  std::vector<NameId> ids = names.intern_all(other.names);
  for (ProgramFunction &function : other.functions) {
    function.name = ids[index_of(function.name)];
    for (Call &call : function.calls)
      if (call.callee)
        call.callee = ids[index_of(*call.callee)];
    functions.push_back(std::move(function));
  }
  for (NameId name : other.elsewhere)
    elsewhere.push_back(ids[index_of(name)]);
  for (NameId name : other.address_taken)
    address_taken.push_back(ids[index_of(name)]);
  for (Alias alias : other.aliases)
    aliases.push_back({ids[index_of(alias.name)], ids[index_of(alias.function)]});
}

Result<Program> describe_profile(const Source &newer, unsigned threads) {
  // The program that a profile stands for is the one that a compiler would take it to describe.
  SPROF_TRY(UnitedCopies<NameId> united,
            unite_copies<NameId>(newer, {.threads = threads, .hidden_versions = false}));
  std::vector<ProfileBody> &bodies = united.bodies;
  Program program;
  program.probe_based = newer.traits().probe_based;
  program.sampled = true;
  std::vector<NameId> ids = program.names.intern_all(newer.names());
  program.functions.reserve(bodies.size());
  for (size_t i = 0; i < bodies.size(); i++)
    if (!bodies[i].empty())
      add_function(ids[i], std::move(bodies[i]), ids, program);
  for (auto &[id, body] : united.other_versions)
    add_function(ids[index_of(id)], std::move(body), ids, program);
  SPROF_TRY(std::vector<Name> symbols, newer.symbols());
  for (Name symbol : symbols)
    program.elsewhere.push_back(program.names.intern(symbol));
  return program;
}

} // namespace sprof
