#include "matcher/graph/descriptions.h"

#include "profile/line_checksum.h"
#include "support/for_each_index.h"

namespace sprof::matcher {
namespace {

constexpr size_t kFunctionsPerTask = 256;

Result<void> read_description(const Source &profile, OldId id, OldGraph &graph) {
  std::optional<uint64_t> checksum = graph.bodies[id].checksums.only();
  if (!checksum)
    return {};
  NameId name{static_cast<uint32_t>(graph.main_versions[id])};
  SPROF_TRY(std::string bytes, profile.description(name, *checksum));
  if (bytes.empty())
    return {};
  Result<Description> description = decode_description(bytes);
  if (!description)
    return Error{description.error().code,
                 "the description of '" + printable(graph.names[id].str()) + "' " +
                     description.error().what + "; sprof-merge --strip-description removes it"};
  graph.descriptions[id] = std::make_unique<Description>(std::move(*description));
  return {};
}

std::vector<CalleeHash> hash_callees(const Program &program, unsigned threads) {
  std::vector<bool> is_called(program.names.size());
  for (const ProgramFunction &function : program.functions)
    for (const Call &call : function.calls)
      if (call.callee && function.code != CodeKind::Unknown)
        is_called[index_of(*call.callee)] = true;
  std::vector<CalleeHash> hashes(is_called.size());
  for_each_index(hashes.size(), threads, [&](size_t id) {
    if (is_called[id])
      hashes[id] = hash_callee(program.names[static_cast<NameId>(id)]);
  });
  return hashes;
}

/// The optimiser leaves other parts of a function in each copy, so those of one kind of code
/// are described together.
ProgramFunction unite_optimised(std::span<const ProgramFunction *const> definitions) {
  ProgramFunction united{.optimised = true};
  for (const ProgramFunction *function : definitions)
    united.code = std::max(united.code, function->code);
  for (const ProgramFunction *function : definitions) {
    if (function->code != united.code)
      continue;
    united.places.insert(united.places.end(), function->places.begin(), function->places.end());
    united.calls.insert(united.calls.end(), function->calls.begin(), function->calls.end());
  }
  return united;
}

} // namespace

Result<void> read_old_descriptions(const Source &profile, unsigned threads, OldGraph &graph) {
  graph.descriptions.resize(graph.size());
  if (!profile.has_descriptions())
    return {};
  return parallel_ranges(graph.size(), kFunctionsPerTask, threads,
                         [&](size_t begin, size_t end, unsigned) -> Result<void> {
                           for (size_t id = begin; id < end; id++)
                             SPROF_CHECK(read_description(profile, static_cast<OldId>(id), graph));
                           return {};
                         });
}

void describe_new_functions(const Program &program, unsigned threads, Graphs &graphs) {
  NewGraph &graph = graphs.new_graph;
  std::vector<CalleeHash> callees = hash_callees(program, threads);
  auto describe = [&](NewId id, const ProgramFunction &function) {
    if (function.code == CodeKind::Unknown)
      return;
    graph.descriptions[id] =
        std::make_unique<Description>(describe_function(function, graphs.probes, callees));
    if (!graphs.probes)
      graph.bodies[id].checksums.add(line_checksum_of(encode_description(*graph.descriptions[id])));
  };
  for_each_index(graph.size(), threads, [&](size_t index) {
    auto id = static_cast<NewId>(index);
    if (!graph.has_body(id) || (graphs.probes && !graph.bodies[id].checksums.only()))
      return;
    if (graph.blocks[id])
      describe(id, *graph.blocks[id]);
    else if (graph.incomplete[id])
      describe(id, unite_optimised(graph.definitions[index]));
  });
}

} // namespace sprof::matcher
