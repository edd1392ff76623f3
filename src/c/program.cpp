// The C API: describing the new code.
#include "c/handles.h"

#include "sprof/program.h"

using namespace sprof;
using namespace sprof::c;

namespace {

static_assert(SPROF_CODE_LLVM_IR == static_cast<int>(CodeKind::LlvmIr) &&
              SPROF_CODE_MACHINE == static_cast<int>(CodeKind::MachineCode));

constexpr uint32_t kProgramFlags =
    SPROF_PROGRAM_WHOLE | SPROF_PROGRAM_PROBE_BASED | SPROF_PROGRAM_SAMPLED;

// All of the function but its name and its calls, which need the program's name table.
Result<ProgramFunction> body_of(const sprof_description &function, const sprof_details &details) {
  SPROF_TRY(auto places, array_of("places", function.places, function.place_count));
  SPROF_TRY(auto edges, array_of("edges", function.edges, function.edge_count));
  SPROF_TRY(auto operations, array_of("operations", details.operations, details.operation_count));
  SPROF_TRY(auto dead_ends, array_of("dead_ends", details.dead_ends, details.dead_end_count));
  SPROF_TRY(auto lines, array_of("lines", details.lines, details.line_count));
  SPROF_TRY(SuffixPolicy policy, suffix_policy_of(details.suffix_policy));
  if (details.code > SPROF_CODE_MACHINE)
    return invalid_argument("unknown kind of code " + std::to_string(details.code));
  if (!operations.empty() && operations.size() != places.size())
    return invalid_argument("operation_count must be 0, or the same as place_count");
  if (!operations.empty() && details.code == SPROF_CODE_UNKNOWN)
    return invalid_argument("operations need the kind of code that they were made from");

  ProgramFunction body{.policy = policy,
                       .checksum = function.checksum,
                       .optimised = details.optimised,
                       .dead_ends = {dead_ends.begin(), dead_ends.end()},
                       .code = static_cast<CodeKind>(details.code)};
  if (details.has_prologue)
    body.prologue = details.prologue;
  for (size_t i = 0; i < places.size(); i++)
    body.places.push_back(
        {from_c(places[i].location), places[i].block, operations.empty() ? 0 : operations[i]});
  for (const sprof_edge &edge : edges)
    body.edges.push_back({edge.from, edge.to});
  for (const sprof_line &line : lines)
    body.counts.push_back({from_c(line.location), line.count});
  return body;
}

NameId intern(sprof_program *program, sprof_name name) {
  return program->program.names.intern(from_c(name));
}

} // namespace

sprof_error *sprof_program_new(uint32_t flags, sprof_program **program) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(program);
    if ((flags & ~kProgramFlags) != 0)
      return invalid_argument("unknown program flags");
    Program empty;
    empty.coverage = flags & SPROF_PROGRAM_WHOLE ? Coverage::Whole : Coverage::Part;
    empty.probe_based = (flags & SPROF_PROGRAM_PROBE_BASED) != 0;
    empty.sampled = (flags & SPROF_PROGRAM_SAMPLED) != 0;
    *program = new sprof_program{std::move(empty)};
    return {};
  });
}

sprof_error *sprof_program_of_reader(const sprof_reader *reader, sprof_program **program) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, program);
    SPROF_TRY(Program described, describe_profile(reader->reader));
    *program = new sprof_program{std::move(described)};
    return {};
  });
}

void sprof_program_free(sprof_program *program) { delete program; }

sprof_error *sprof_program_add_function(sprof_program *program, const sprof_description *function) {
  constexpr sprof_details kNoDetails = {};
  return sprof_program_add_detailed_function(program, function, &kNoDetails);
}

sprof_error *sprof_program_add_detailed_function(sprof_program *program,
                                                 const sprof_description *function,
                                                 const sprof_details *details) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(program, function, details);
    SPROF_REQUIRE(function->name);
    SPROF_TRY(ProgramFunction added, body_of(*function, *details));
    SPROF_TRY(auto calls, array_of("calls", function->calls, function->call_count));
    for (const sprof_call &call : calls)
      SPROF_REQUIRE(call.callee);

    // A slice takes every name in the table, so a refused function must have added none.
    added.name = intern(program, function->name);
    for (const sprof_call &call : calls) {
      added.calls.push_back({from_c(call.location), std::nullopt});
      if (call.callee.text != nullptr || call.callee.guid != 0)
        added.calls.back().callee = intern(program, call.callee);
    }
    program->program.functions.push_back(std::move(added));
    return {};
  });
}

sprof_error *sprof_program_add_alias(sprof_program *program, sprof_name alias,
                                     sprof_name function) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(program, alias, function);
    program->program.aliases.push_back({intern(program, alias), intern(program, function)});
    return {};
  });
}

sprof_error *sprof_program_set_source_file(sprof_program *program, const char *name,
                                           const char *symbol, const char *file) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(program, name, symbol, file);
    program->program.gcov_symbols[name] = {symbol, file};
    return {};
  });
}

sprof_error *sprof_program_add_address_taken(sprof_program *program, sprof_name name) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(program, name);
    program->program.address_taken.push_back(intern(program, name));
    return {};
  });
}

sprof_error *sprof_program_add_elsewhere(sprof_program *program, sprof_name name) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(program, name);
    program->program.elsewhere.push_back(intern(program, name));
    return {};
  });
}
