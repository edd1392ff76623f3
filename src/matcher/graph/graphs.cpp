#include "matcher/graph/graphs.h"

#include "matcher/graph/descriptions.h"
#include "matcher/graph/elsewhere.h"
#include "matcher/graph/new_bodies.h"
#include "matcher/graph/several_builds.h"
#include "names/name_list.h"
#include "program/unite_copies.h"

#include <bit>
#include <cmath>

namespace sprof::matcher {
namespace {

Result<void> check_same_kind(const Source &profile, const Program &program) {
  bool either_is_empty = profile.function_count() == 0 || program.functions.empty();
  if (either_is_empty || profile.traits().probe_based == program.probe_based)
    return {};
  return Error{ErrorCode::Incompatible,
               profile.traits().probe_based
                   ? "the profile is probe-based and the program has no probes; build it with "
                     "-fpseudo-probe-for-profiling"
                   : "the profile is line-based and the program has probes; build it without "
                     "-fpseudo-probe-for-profiling"};
}

template <class Id, class CallType>
Result<void> check_sizes(const CallGraph<Id, CallType> &graph, const MatchLimits &limits) {
  for (Id id : graph.ids())
    if (graph.bodies[id].lines.size() > limits.max_function_locations)
      return Error{ErrorCode::LimitExceeded, "function '" + printable(graph.names[id].str()) +
                                                 "' has more than " +
                                                 std::to_string(limits.max_function_locations) +
                                                 " locations (max_function_locations)"};
  return {};
}

void add_old_bodies(UnitedCopies<OldId> united, const Names &names, unsigned threads,
                    OldGraph &graph) {
  graph.bodies = IdVector<OldId, OldBody>(std::move(united.bodies));
  size_t count = graph.bodies.size() + united.other_versions.size();
  graph.bodies.reserve(count);
  graph.names.reserve(count);
  graph.main_versions.reserve(count);
  for (uint32_t id = 0; id < graph.bodies.size(); id++)
    graph.main_versions.add(graph.names.add(names[NameId{id}]));
  for (auto &[main, body] : united.other_versions) {
    graph.bodies.add(std::move(body));
    graph.names.add(graph.names[main]);
    graph.main_versions.add(main);
  }
  graph.other_versions = Neighbours<OldId>(graph.size(), [&](auto &&add) {
    for (OldId id : graph.ids())
      if (!graph.is_main_version(id))
        add(graph.main_versions[id], id);
  });
  graph.record_totals = IdVector<OldId, uint64_t>(std::move(united.record_totals));
  graph.record_totals.resize(graph.size());

  std::vector<PerWorker<Arena>> arenas(worker_count(graph.size(), threads));
  for_each_index(
      graph.size(), arenas, [&](size_t id) { graph.bodies[static_cast<OldId>(id)].prefetch(); },
      [&](size_t id, Arena &arena) { graph.bodies[static_cast<OldId>(id)].move_to(arena); });
  std::ranges::move(arenas, std::back_inserter(graph.body_memory));
}

// Neighbours keep the order in which they are given, so listing the links by one end leaves them
// sorted at the other.
template <class Id, class CallType> void link_calls(CallGraph<Id, CallType> &graph) {
  graph.callers = Neighbours<Id>(graph.size(), [&](auto &&add) {
    IdVector<Id, std::optional<Id>> last_caller(graph.size());
    for (Id caller : graph.ids())
      for (const CallType &call : graph.bodies[caller].calls)
        if (std::optional<Id> callee = call.callee;
            callee && std::exchange(last_caller[*callee], caller) != caller)
          add(*callee, caller);
  });
  graph.callees = Neighbours<Id>(graph.size(), [&](auto &&add) {
    for (Id callee : graph.ids())
      for (Id caller : graph.callers[callee])
        add(caller, callee);
  });
}

template <class Id, class CallType> void measure_heat(CallGraph<Id, CallType> &graph) {
  auto log_of = [](uint64_t samples) { return std::log2(float(samples) + 1); };
  uint64_t total = 0;
  graph.heat.reserve(graph.size());
  for (const Body<CallType> &body : graph.bodies) {
    uint64_t samples = body.samples();
    add_to(total, samples);
    graph.heat.add(log_of(samples));
  }
  for (Id id : graph.ids())
    graph.heat[id] -= log_of(total);
}

/// Fills in what follows from the bodies of one side.
template <class Id, class CallType>
void index_bodies(const Policy &policy, CallGraph<Id, CallType> &graph) {
  for (const Body<CallType> &body : graph.bodies)
    graph.with_body.add(!body.empty());
  link_calls(graph);
  if (policy.compares_heat)
    measure_heat(graph);
}

void count_callers(NewGraph &graph) {
  graph.caller_doublings.reserve(graph.size());
  for (NewId id : graph.ids())
    graph.caller_doublings.add(static_cast<uint8_t>(std::bit_width(graph.callers[id].size() / 2)));
}

/// A pair whose old name the profile lacks is left out. A new name that the program lacks is added,
/// since the user may know that the function lives elsewhere.
void resolve_reviewed(const RenameList &reviewed, Graphs &graphs) {
  if (reviewed.renames.empty() && reviewed.forbidden.empty())
    return;
  NameTable listed;
  for (const std::vector<NamePair> *pairs : {&reviewed.renames, &reviewed.forbidden})
    for (const NamePair &pair : *pairs)
      listed.intern(written_name(pair.old_name));
  std::vector<std::optional<OldId>> old_ids(listed.size());
  for (OldId id : graphs.old_graph.ids())
    if (std::optional<NameId> entry = listed.find(graphs.old_graph.names[id]))
      old_ids[index_of(*entry)] = graphs.old_graph.main_versions[id];

  auto resolve = [&](const std::vector<NamePair> &pairs) {
    std::vector<ReviewedPair> resolved;
    for (const NamePair &pair : pairs)
      if (std::optional<OldId> id = old_ids[index_of(listed.intern(written_name(pair.old_name)))])
        resolved.push_back({*id, graphs.new_names.add(written_name(pair.new_name))});
    sort_unique(resolved);
    return resolved;
  };
  graphs.settled = resolve(reviewed.renames);
  graphs.forbidden = resolve(reviewed.forbidden);
}

void find_namesakes(unsigned threads, Graphs &graphs) {
  OldGraph &old_graph = graphs.old_graph;
  old_graph.namesakes.resize(old_graph.size());
  for_each_index(old_graph.size(), threads, [&](size_t index) {
    auto id = static_cast<OldId>(index);
    old_graph.namesakes[id] = graphs.find_namesake(old_graph.names[id]);
  });
  std::vector<OldId> with_suffix = select_ids<OldId>(old_graph.size(), threads, [&](OldId id) {
    std::optional<NewId> namesake = old_graph.namesakes[id];
    return namesake && has_unique_suffix(graphs.new_graph.names[*namesake]);
  });
  for (OldId id : with_suffix)
    graphs.note_spelling(old_graph.names[id], *old_graph.namesakes[id]);
  find_derived_names(threads, graphs);
}

/// `symbols` were in the profiled binary, so none is a new name for another function.
void mark_renamable(std::span<const Name> symbols, Graphs &graphs) {
  OldGraph &old_graph = graphs.old_graph;
  NewGraph &new_graph = graphs.new_graph;
  for (NewId id : new_graph.ids())
    new_graph.renamable.add(new_graph.is_used(id));
  for (Name symbol : symbols)
    if (std::optional<NewId> id = graphs.new_names.find(symbol))
      new_graph.renamable[*id] = false;
  for (OldId id : old_graph.ids()) {
    std::optional<NewId> namesake = old_graph.namesakes[id];
    old_graph.renamable.add(!namesake && old_graph.is_main_version(id) && old_graph.is_used(id) &&
                            !graphs.derived.leaders.contains(id));
    if (namesake)
      new_graph.renamable[*namesake] = false;
  }
}

} // namespace

std::optional<NewId> Graphs::find_namesake(Name name) const {
  std::optional<NewId> id = new_names.find(name);
  return id ? id : new_names.find_short(name);
}

void Graphs::note_spelling(Name name, NewId namesake) {
  // A suffix that stands for a source file is never spelt out for the compiler.
  Name new_name = new_graph.names[namesake];
  cuts_unique_suffixes |=
      has_unique_suffix(new_name) && !new_names.find(name) && !new_names.gcov_symbol_of(new_name);
}

Name Graphs::repaired_name(NewId id) const {
  Name name = new_graph.names[id];
  if (!cuts_unique_suffixes || !name.has_text())
    return name;
  return canonical_name(name.text(), SuffixPolicy::Selected, /*keep_unique_suffix=*/false);
}

Name Graphs::repaired_name(OldId old_id, NewId id) const {
  bool keeps_name = old_graph.namesakes[old_id] == id && !derived.respelt.contains(old_id);
  return keeps_name ? old_graph.names[old_id] : repaired_name(id);
}

Result<Graphs> make_graphs(const Source &profile, const Program &program, GraphOptions wanted,
                           const MatchOptions &options) {
  SPROF_CHECK(check_same_kind(profile, program));
  const Policy &policy = program.sampled ? kAgainstProfile : kAgainstCode;
  Graphs graphs{.policy = policy,
                .probes = profile.traits().probe_based,
                .describes_program = wanted.describes_program,
                .new_names = NewNames(program, policy, profile.traits())};

  OldGraph &old_graph = graphs.old_graph;
  SPROF_TRY(UnitedCopies<OldId> united, unite_copies<OldId>(profile, {options.threads}));
  graphs.has_plain_records = !profile.traits().context_sensitive && !united.has_repeated_samples;
  bool has_versions = !united.other_versions.empty();
  add_old_bodies(std::move(united), profile.names(), options.threads, old_graph);
  SPROF_CHECK(check_sizes(old_graph, options.limits));
  SPROF_CHECK(read_old_descriptions(profile, options.threads, old_graph));

  NewGraph &new_graph = graphs.new_graph;
  resolve_reviewed(options.reviewed, graphs);
  new_graph.names = graphs.new_names.all();
  add_new_bodies(program, graphs.new_names, options.threads, new_graph);
  SPROF_CHECK(check_sizes(new_graph, options.limits));
  run_side_by_side(
      old_graph.size(), options.threads, [&] { index_bodies(policy, old_graph); },
      [&] {
        index_bodies(policy, new_graph);
        count_callers(new_graph);
      });
  new_graph.descriptions.resize(new_graph.size());
  if (wanted.describes_program || profile.has_descriptions())
    describe_new_functions(program, options.threads, graphs);

  find_namesakes(options.threads, graphs);
  new_graph.also_recorded.resize(new_graph.size());
  if (has_versions || has_calls_of_two_builds(graphs)) {
    // Its list of symbols is that of all its builds.
    mark_renamable({}, graphs);
    reopen_names_of_newest_build(graphs);
  } else {
    SPROF_TRY(std::vector<Name> symbols, profile.symbols());
    mark_renamable(symbols, graphs);
  }
  find_living_elsewhere(wanted.coverage, graphs);
  doubt_names(options.threads, graphs);
  return graphs;
}

} // namespace sprof::matcher
