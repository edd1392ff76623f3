#include "matcher/graph/new_bodies.h"

#include "profile/locations.h"
#include "support/for_each_index.h"

namespace sprof::matcher {
namespace {

using Definitions = std::span<const ProgramFunction *const>;

struct Worker {
  NewDraft draft;
  Arena arena;
};

void add_definition(const ProgramFunction &function, const NewNames &names, NewDraft &body) {
  for (const Line &line : function.counts)
    body.lines.push_back({base_of(line.location), line.count});
  for (const Place &place : function.places)
    body.lines.push_back({base_of(place.location), 0});
  for (const Call &call : function.calls)
    body.calls.push_back(
        {base_of(call.location), call.callee ? std::optional(names[*call.callee]) : std::nullopt});
  body.checksums.add(function.checksum);
  body.sort();
}

void give_each_call_a_line(NewDraft &body) {
  size_t sorted = body.lines.size();
  size_t at = 0;
  for (const NewCall &call : body.calls) {
    while (at < sorted && body.lines[at].location < call.location)
      at++;
    if (at == sorted || body.lines[at].location != call.location)
      body.lines.push_back({call.location, 0});
  }
  if (body.lines.size() != sorted)
    body.sort();
}

/// The counts of a function that comes from a profile are its lines already, and are not copied.
NewBody keep(const NewDraft &draft, Definitions definitions, Arena &arena) {
  bool has_lines = !definitions.empty() && definitions[0]->counts == draft.lines;
  return {has_lines ? std::span(definitions[0]->counts) : copy_to<Line>(arena, draft.lines),
          copy_to<NewCall>(arena, draft.calls), draft.checksums};
}

bool have_same_blocks(const ProgramFunction &a, const ProgramFunction &b) {
  auto same_place = [](const Place &x, const Place &y) {
    return x.location == y.location && x.block == y.block;
  };
  return std::ranges::equal(a.places, b.places, same_place) && a.edges == b.edges &&
         a.dead_ends == b.dead_ends;
}

const ProgramFunction *agreed_blocks(Definitions definitions) {
  const ProgramFunction *agreed = nullptr;
  for (const ProgramFunction *function : definitions) {
    if (function->optimised)
      continue;
    if (agreed && !have_same_blocks(*agreed, *function))
      return nullptr;
    // Their operations may still differ, and their order must not decide.
    if (!agreed || function->places < agreed->places)
      agreed = function;
  }
  return agreed;
}

} // namespace

NewDraft body_of(const ProgramFunction &definition, const NewNames &names) {
  NewDraft body;
  add_definition(definition, names, body);
  give_each_call_a_line(body);
  return body;
}

void add_new_bodies(const Program &program, const NewNames &names, unsigned threads,
                    NewGraph &graph) {
  size_t count = names.all().size();
  auto group_definitions = [&] {
    graph.definitions = Groups<const ProgramFunction *>(count, [&](auto &&place) {
      for (const ProgramFunction &function : program.functions)
        place(static_cast<size_t>(names[function.name]), &function);
    });
  };
  auto make_room = [&] {
    graph.incomplete = IdVector<NewId, bool>(count, true);
    for (const ProgramFunction &function : program.functions)
      if (!function.optimised)
        graph.incomplete[names[function.name]] = false;
    graph.bodies.resize(count);
    graph.blocks.resize(count);
  };
  run_side_by_side(count, threads, group_definitions, make_room);

  graph.address_taken.resize(count);
  for (NameId name : program.address_taken)
    graph.address_taken[names[name]] = true;

  std::vector<PerWorker<Worker>> workers(worker_count(count, threads));
  for_each_index(count, workers, [&](size_t index, Worker &worker) {
    auto id = static_cast<NewId>(index);
    worker.draft.clear();
    for (const ProgramFunction *function : graph.definitions[index])
      add_definition(*function, names, worker.draft);
    give_each_call_a_line(worker.draft);
    graph.bodies[id] = keep(worker.draft, graph.definitions[index], worker.arena);
    graph.blocks[id] = agreed_blocks(graph.definitions[index]);
  });
  for (Worker &worker : workers)
    graph.body_memory.push_back(std::move(worker.arena));
}

} // namespace sprof::matcher
