#include "matcher/graph/derived_names.h"

#include "matcher/graph/graphs.h"
#include "names/pass_suffixes.h"
#include "names/symbol_parts.h"
#include "support/for_each_index.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

/// The old functions that come from one function, by its name.
using Origins = std::map<std::string_view, std::vector<OldId>>;

bool is_defined_as_spelt(OldId id, const Graphs &graphs) {
  std::optional<NewId> namesake = graphs.old_graph.namesakes[id];
  return namesake && graphs.new_graph.has_body(*namesake) &&
         graphs.new_graph.names[*namesake] == graphs.old_graph.names[id];
}

Origins find_origins(unsigned threads, const Graphs &graphs) {
  const OldGraph &graph = graphs.old_graph;
  auto is_function = [&](OldId id) { return graph.is_main_version(id) && graph.is_used(id); };
  auto original_of = [&](OldId id) { return original_symbol_of(graph.names[id].text()).name; };
  auto is_derived = [&](OldId id) {
    return original_of(id).size() != graph.names[id].text().size() && is_function(id) &&
           !is_defined_as_spelt(id, graphs);
  };
  Origins origins;
  for (OldId id : select_ids<OldId>(graph.size(), threads, is_derived))
    origins[original_of(id)].push_back(id);
  if (origins.empty())
    return origins;
  auto is_original = [&](OldId id) {
    return origins.contains(graph.names[id].text()) && is_function(id);
  };
  for (OldId id : select_ids<OldId>(graph.size(), threads, is_original))
    origins[graph.names[id].text()].push_back(id);
  return origins;
}

OldId choose_leader(std::string_view original, std::span<const OldId> members,
                    const OldGraph &graph) {
  return std::ranges::max(members, {}, [&](OldId id) {
    std::string_view name = graph.names[id].text();
    return std::tuple(name == original, !original_symbol_of(name).is_piece,
                      graph.bodies[id].samples(), name);
  });
}

void add_group(std::string_view original, std::span<const OldId> members, Graphs &graphs) {
  OldGraph &old_graph = graphs.old_graph;
  DerivedNames &derived = graphs.derived;
  OldId leader = choose_leader(original, members, old_graph);
  std::optional<NewId> function = graphs.find_namesake(original);
  bool is_only_declared = function && !graphs.new_graph.has_body(*function);
  bool is_lone_piece = !function && original_symbol_of(old_graph.names[leader].text()).is_piece;
  if (is_only_declared || is_lone_piece)
    return;

  old_graph.namesakes[leader] = function;
  if (function && old_graph.names[leader] != Name(original)) {
    derived.respelt.insert(leader);
    graphs.note_spelling(original, *function);
  }
  if (members.size() == 1)
    return;
  DerivedNames::Group &group = derived.groups[leader];
  if (!graphs.probes) {
    for (OldId id : members)
      group.sum.add(old_graph.bodies[id]);
    group.sum.sort();
    group.united = group.sum.body();
  }
  for (OldId id : members) {
    if (id == leader)
      continue;
    group.followers.push_back(id);
    derived.leaders.emplace(id, leader);
    if (original_symbol_of(old_graph.names[id].text()).is_piece)
      derived.pieces.insert(id);
    old_graph.namesakes[id].reset();
  }
}

/// A program only declares a library's constructor, and so does not show what that is an alias of.
std::optional<NewId> find_declared_alias(OldId id, const Graphs &graphs) {
  std::optional<std::string> alias = complete_variant_of(graphs.old_graph.names[id].text());
  std::optional<NewId> function = alias ? graphs.new_names.find(*alias) : std::nullopt;
  return function && !graphs.new_graph.has_body(*function) ? function : std::nullopt;
}

} // namespace

std::span<const OldId> DerivedNames::followers_of(OldId id) const {
  auto group = groups.find(id);
  return group == groups.end() ? std::span<const OldId>() : group->second.followers;
}

const OldBody &DerivedNames::body_to_align(OldId id, const OldGraph &graph) const {
  auto leader = leaders.find(id);
  auto group = groups.find(leader == leaders.end() ? id : leader->second);
  bool is_united = group != groups.end() && !group->second.united.empty();
  return is_united ? group->second.united : graph.bodies[id];
}

void find_derived_names(unsigned threads, Graphs &graphs) {
  // A newer profile has such names too, and the repaired one is to be merged with it.
  if (!graphs.policy.cuts_suffixes)
    return;
  OldGraph &old_graph = graphs.old_graph;
  for (const auto &[original, members] : find_origins(threads, graphs))
    add_group(original, members, graphs);
  for (OldId id : old_graph.ids())
    if (old_graph.namesakes[id] && graphs.new_names.is_alias(old_graph.names[id]))
      graphs.derived.respelt.insert(id);
  for_each_index(old_graph.size(), threads, [&](size_t index) {
    if (auto id = static_cast<OldId>(index); !old_graph.namesakes[id])
      old_graph.namesakes[id] = find_declared_alias(id, graphs);
  });
}

} // namespace sprof::matcher
