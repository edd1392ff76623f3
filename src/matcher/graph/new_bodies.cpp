#include "matcher/graph/new_bodies.h"

#include "profile/locations.h"
#include "support/for_each_index.h"

namespace sprof::matcher {
namespace {

using Definitions = std::span<const ProgramFunction *const>;

void add_definition(const ProgramFunction &function, const NewNames &names, NewBody &body) {
  body.lines.reserve(body.lines.size() + function.counts.size() + function.places.size());
  body.calls.reserve(body.calls.size() + function.calls.size());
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

void give_each_call_a_line(NewBody &body) {
  size_t sorted = body.lines.size();
  for (const NewCall &call : body.calls)
    if (!std::ranges::binary_search(std::span(body.lines).first(sorted), call.location, {},
                                    &Line::location))
      body.lines.push_back({call.location, 0});
  if (body.lines.size() != sorted)
    body.sort();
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

NewBody body_of(const ProgramFunction &definition, const NewNames &names) {
  NewBody body;
  add_definition(definition, names, body);
  give_each_call_a_line(body);
  return body;
}

void add_new_bodies(const Program &program, const NewNames &names, unsigned threads,
                    NewGraph &graph) {
  size_t count = names.all().size();
  graph.definitions = Groups<const ProgramFunction *>(count, [&](auto &&place) {
    for (const ProgramFunction &function : program.functions)
      place(static_cast<size_t>(names[function.name]), &function);
  });
  graph.incomplete = IdVector<NewId, bool>(count, true);
  for (const ProgramFunction &function : program.functions)
    if (!function.optimised)
      graph.incomplete[names[function.name]] = false;

  graph.bodies.resize(count);
  graph.blocks.resize(count);
  for_each_index(count, threads, [&](size_t index) {
    auto id = static_cast<NewId>(index);
    for (const ProgramFunction *function : graph.definitions[index])
      add_definition(*function, names, graph.bodies[id]);
    give_each_call_a_line(graph.bodies[id]);
    graph.blocks[id] = agreed_blocks(graph.definitions[index]);
  });
}

} // namespace sprof::matcher
