#include "matcher/result/other_program.h"

#include "matcher/weights.h"
#include "names/toolchain_symbols.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

enum class MainFunction : uint8_t { NotCompared, Same, Different };

/// The share of the old function's callees that the new one still calls; 1 if it had none.
double share_of_kept_callees(const Pair &pair, const Pairing &pairing) {
  std::span<const OldId> old_callees = pairing.graphs().old_graph.callees[pair.old_id];
  std::span<const NewId> new_callees = pairing.graphs().new_graph.callees[pair.new_id];
  auto kept = std::ranges::count_if(old_callees, [&](OldId callee) {
    std::optional<NewId> successor = pairing.main_successor(callee);
    return successor && std::ranges::binary_search(new_callees, *successor);
  });
  return old_callees.empty() ? 1 : double(kept) / double(old_callees.size());
}

/// Another workload may have reached none of a function's callees, but finds the same lines there.
bool has_same_lines(const Pair &pair, const Graphs &graphs) {
  std::span<const Line> old_lines = graphs.old_graph.bodies[pair.old_id].lines;
  std::span<const Line> new_lines = graphs.new_graph.bodies[pair.new_id].lines;
  size_t common = count_common(old_lines, new_lines, &Line::location);
  return common >= weights::kMinDistinctiveLines &&
         weights::kMinSameBodyShare.is_reached(common,
                                               std::max(old_lines.size(), new_lines.size()));
}

/// The search presumes one program, and so finds a few renames between any two. Their names differ.
bool may_be_chance(const Pair &pair, const Graphs &graphs) {
  bool have_names = graphs.old_graph.names[pair.old_id].has_text() &&
                    graphs.new_graph.names[pair.new_id].has_text();
  return pair.renamed && have_names && !pair.evidence.name;
}

/// Unrelated programs share plain names such as `main` and `match`, but not what those call. The
/// best of an old function's versions and successors counts. Empty if none has a body to compare.
/// `doubts_renames` leaves out those that may be chance. A reviewed pair is beyond doubt.
std::optional<double> likeness_of(OldId id, const Pairing &pairing, bool doubts_renames) {
  const Graphs &graphs = pairing.graphs();
  std::optional<double> best;
  auto add = [&](OldId version) {
    for (PairId pair_id : pairing.pairs_of(version)) {
      const Pair &pair = pairing[pair_id];
      bool have_bodies =
          graphs.old_graph.has_body(version) && graphs.new_graph.has_body(pair.new_id);
      bool may_be_other_workload = graphs.policy.needs_signs_of_change && pairing.is_one_build();
      if (pair.evidence.reviewed || (may_be_other_workload && has_same_lines(pair, graphs)))
        best = 1;
      else if (have_bodies && !(doubts_renames && may_be_chance(pair, graphs)))
        best = std::max(best.value_or(0), share_of_kept_callees(pair, pairing));
    }
  };
  add(id);
  std::ranges::for_each(graphs.old_graph.other_versions[id], add);
  return best;
}

MainFunction compare_main(const Pairing &pairing) {
  const OldGraph &graph = pairing.graphs().old_graph;
  std::optional<NewId> main = pairing.graphs().new_names.find("main");
  auto old_main = std::ranges::find(graph.namesakes, main);
  if (!main || old_main == graph.namesakes.end())
    return MainFunction::NotCompared;
  auto id = static_cast<OldId>(old_main - graph.namesakes.begin());
  std::optional<double> likeness = likeness_of(id, pairing, /*doubts_renames=*/false);
  if (!likeness || graph.callees[id].empty())
    return MainFunction::NotCompared;
  return *likeness > weights::kMinKeptCalleesOfMain ? MainFunction::Same : MainFunction::Different;
}

} // namespace

bool is_other_program(const Pairing &pairing, const Decisions &decisions, Coverage coverage) {
  const Graphs &graphs = pairing.graphs();
  const OldGraph &old_graph = graphs.old_graph;
  MainFunction main_function = compare_main(pairing);
  if (main_function == MainFunction::Same)
    return false;

  bool main_differs = main_function == MainFunction::Different;
  auto is_outside_libraries = [&](OldId id) {
    return old_graph.record_totals[id] != 0 && !old_graph.in_library[id] &&
           !is_standard_library_symbol(old_graph.names[id].text());
  };
  bool shares_function = std::ranges::any_of(
      old_graph.ids(), [&](OldId id) { return old_graph.namesakes[id] && old_graph.has_body(id); });
  bool may_be_part = coverage != Coverage::Whole && !main_differs && shares_function;
  // A cold part of the right program has next to nothing of the profile either.
  if (may_be_part && !graphs.policy.spans_all_files)
    return false;

  std::vector<OldId> outside_libraries;
  std::ranges::copy_if(old_graph.ids(), std::back_inserter(outside_libraries),
                       is_outside_libraries);
  double all = 0;
  for (OldId id : outside_libraries)
    all += double(old_graph.record_totals[id]);
  double needed =
      (may_be_part ? weights::kMinRelatedShareOfProfiles : weights::kMinRelatedShare) * all;
  double related = 0;
  for (OldId id : outside_libraries) {
    if (related >= needed)
      break;
    bool is_other_main = main_differs && old_graph.names[id] == Name("main");
    if (decisions.fates[id] == Fate::JoinsCaller ||
        (!is_other_main && likeness_of(id, pairing, main_differs) >= weights::kMinKeptCallees))
      related += double(old_graph.record_totals[id]);
  }
  return related < needed;
}

} // namespace sprof::matcher
