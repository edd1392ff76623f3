#include "matcher/renames/objections.h"

#include "matcher/weights.h"
#include "names/name_list.h"
#include "names/pass_suffixes.h"
#include "names/toolchain_symbols.h"
#include "support/for_each_index.h"

#include <algorithm>

namespace sprof::matcher {

namespace {

/// A clone is a whole function, and may be paired with any other.
bool are_different_pieces(const ScoredPair &pair, const SearchState &state) {
  const NameForm &old_form = state.names.form(pair.old_id);
  const NameForm &new_form = state.names.form(pair.new_id);
  if (!old_form.is_known() || !new_form.is_known() || old_form.piece == new_form.piece)
    return false;
  auto is_whole = [](Name name) {
    OriginalSymbol original = original_symbol_of(name.text());
    return !original.is_piece && parent_symbol_of(original.name) == original.name;
  };
  return !is_whole(state.graphs.old_graph.names[pair.old_id]) ||
         !is_whole(state.graphs.new_graph.names[pair.new_id]);
}

} // namespace

Objections::Objections(const SearchState &state) : state_(state), graphs_(state.graphs) {
  const OldGraph &old_graph = graphs_.old_graph;
  auto surviving_hash_of = [&](OldId id) {
    std::optional<NewId> namesake = old_graph.namesakes[id];
    bool survives = namesake && !graphs_.new_graph.also_recorded[*namesake];
    return survives ? unit_hash_of(graphs_.new_graph.names[*namesake].text()) : std::string_view();
  };
  for (OldId id : select_ids<OldId>(old_graph.size(), state.options.threads,
                                    [&](OldId each) { return !surviving_hash_of(each).empty(); }))
    surviving_unit_hashes_.insert(surviving_hash_of(id));
  for (OldId id : old_graph.ids())
    if (old_graph.in_library[id] && has_unique_suffix(old_graph.names[id]))
      library_unit_hashes_.insert(unit_hash_of(old_graph.names[id].text()));
  auto crates_in = [&](NewId id) { return crates_of(graphs_.new_graph.names[id].text()); };
  for (NewId id : select_ids<NewId>(graphs_.new_graph.size(), state.options.threads,
                                    [&](NewId each) { return !crates_in(each).empty(); })) {
    for (Crate crate : crates_in(id)) {
      new_crate_names_.insert(crate.name);
      new_crate_hashes_.insert(crate.hash);
    }
  }
}

// The back end swaps library calls, such as `puts` for `printf`, and resolves the aliases of a
// constructor. So even a fresh profile has calls to other functions than the IR names.
bool Objections::may_be_back_end_substitute(const ScoredPair &pair,
                                            const Neighbourhood &old_function) const {
  bool is_declared = graphs_.policy.has_declarations && !graphs_.new_graph.has_body(pair.new_id);
  if (!is_declared || old_function.caller_changed)
    return false;
  const NameForm &old_form = state_.names.form(pair.old_id);
  bool is_alias = old_form.is_structor &&
                  old_form.original_hash == state_.names.form(pair.new_id).original_hash;
  return pair.names.level == NameLikeness::Unrelated || is_alias;
}

// Static functions of one name, and instances of one Rust generic, differ only in a hash.
bool Objections::may_be_another_copy(const ScoredPair &pair) const {
  if (pair.names.level < NameLikeness::SameInstance || pair.names.decorations == 1)
    return false;
  std::string_view old_hash = unit_hash_of(graphs_.old_graph.names[pair.old_id].text());
  std::string_view new_hash = unit_hash_of(graphs_.new_graph.names[pair.new_id].text());
  if (old_hash.empty() || new_hash.empty())
    return false;
  bool hash_survives =
      surviving_unit_hashes_.contains(old_hash) || surviving_unit_hashes_.contains(new_hash);
  bool has_caller = pair.evidence.position;
  if (graphs_.policy.spans_all_files)
    return hash_survives && (old_hash != new_hash || !has_caller);
  // The file of a static function may not be described at all, so that its hash cannot survive.
  return !has_caller && (hash_survives || has_unique_suffix(old_hash));
}

// An inline function calls each file's own copy of a static one from a header, so its vote does not
// tell a library's copy from the program's.
bool Objections::may_be_librarys_copy(const ScoredPair &pair,
                                      const Neighbourhood &old_function) const {
  if (graphs_.policy.spans_all_files || old_function.caller_changed)
    return false;
  std::string_view old_hash = unit_hash_of(graphs_.old_graph.names[pair.old_id].text());
  std::string_view new_hash = unit_hash_of(graphs_.new_graph.names[pair.new_id].text());
  return old_hash != new_hash && library_unit_hashes_.contains(old_hash) &&
         surviving_unit_hashes_.contains(new_hash);
}

// A linker that folds identical code makes a template call another instance than its own. A
// function of the standard library whose name and body are unchanged cannot really have switched.
bool Objections::may_be_folded_instance(const ScoredPair &pair,
                                        const Neighbourhood &old_function) const {
  return pair.names.level == NameLikeness::SamePath && pair.evidence.position &&
         !old_function.caller_changed && !graphs_.doubted.has(pair.old_id) &&
         std::ranges::all_of(old_function.callers_with_lost_call, [&](NewId caller) {
           return is_standard_library_symbol(graphs_.new_graph.names[caller].text());
         });
}

// Each Rust crate has its own instances of a generic, the prebuilt standard library too. If a
// name's crates all have their hashes still, so may that instance. Not even a caller tells two
// crates' copies of one instance apart, because an inline caller is in both crates under one name.
bool Objections::may_be_another_instance(const ScoredPair &pair) const {
  if (pair.names.level < NameLikeness::SamePath || graphs_.doubted.has(pair.old_id))
    return false;
  std::vector<Crate> crates = crates_of(graphs_.old_graph.names[pair.old_id].text());
  auto may_survive = [&](Crate crate) {
    bool may_be_undescribed =
        graphs_.old_graph.may_live_elsewhere[pair.old_id] && !new_crate_names_.contains(crate.name);
    return new_crate_hashes_.contains(crate.hash) || may_be_undescribed;
  };
  if (crates.empty() || !std::ranges::all_of(crates, may_survive))
    return false;
  if (state_.names.form(pair.old_id).original_hash == state_.names.form(pair.new_id).original_hash)
    return pair.names.decorations != 1;
  return !pair.evidence.position && pair.names.level != NameLikeness::Same;
}

// Two profiles can each have sampled another target of one call, even if the code has changed.
bool Objections::may_be_another_target(const ScoredPair &pair) const {
  if (graphs_.policy.calls_are_exact || !pair.evidence.position ||
      pair.call_kind == CallKind::Direct || pair.names.level >= NameLikeness::SameInstance)
    return false;
  bool have_bodies =
      graphs_.old_graph.has_body(pair.old_id) && graphs_.new_graph.has_body(pair.new_id);
  if (pair.call_kind == CallKind::Unknown)
    return have_bodies && pair.body_score < weights::kMinBodyScoreOfSoleTarget;
  return pair.body_score < weights::kMinBodyScoreOfIndirectTarget;
}

bool Objections::is_linked_without_caller(const ScoredPair &pair) const {
  const Evidence &evidence = pair.evidence;
  switch (pair.names.level) {
  case NameLikeness::Same:
    return true;
  case NameLikeness::SameInstance: // It could be an overload, so the bodies must agree too.
    // A template's overloads often do, and whatever code used the old one may have its own
    // instance.
    if (state_.names.form(pair.old_id).is_instance && !graphs_.policy.spans_all_files)
      return false;
    return evidence.callees && shows_same_body(evidence);
  case NameLikeness::Unrelated:
    return graphs_.policy.matches_by_body_alone &&
           pair.score - weigh_names(pair.names) >= weights::kMinScoreOfBodyAlone;
  default: // Siblings have similar bodies without being the same function.
    return false;
  }
}

std::optional<Objection> Objections::to_taking_live_record(const ScoredPair &pair) const {
  if (may_be_another_copy(pair))
    return Objection::MayBeAnotherCopy;
  if (may_be_another_target(pair))
    return Objection::MayBeAnotherTarget;
  if (!pair.evidence.position)
    return is_linked_without_caller(pair) ? std::nullopt : std::optional(Objection::NotLinked);
  // The caller may simply have switched to another library function.
  bool is_declared = graphs_.policy.has_declarations && !graphs_.new_graph.has_body(pair.new_id);
  if (is_declared && graphs_.old_graph.has_body(pair.old_id) &&
      pair.names.level < NameLikeness::SameInstance)
    return Objection::DeclaredAndOldMayLiveOn;
  return std::nullopt;
}

std::optional<Objection> Objections::to(const ScoredPair &pair,
                                        const Neighbourhood &old_function) const {
  if (std::ranges::binary_search(graphs_.forbidden, ReviewedPair{pair.old_id, pair.new_id}))
    return Objection::Forbidden;
  if (state_.pairing.is_one_build())
    return Objection::OneBuild;
  if (graphs_.old_graph.namesakes[pair.old_id] == pair.new_id)
    return std::nullopt;
  if (are_different_pieces(pair, state_))
    return Objection::DifferentPieces;
  if (may_be_back_end_substitute(pair, old_function))
    return Objection::DeclaredAndCallersUnchanged;
  if (graphs_.new_graph.also_recorded[pair.new_id] && !pair.evidence.position &&
      pair.names.level == NameLikeness::Unrelated)
    return Objection::AlreadyRecorded;
  if (may_be_another_instance(pair) || may_be_librarys_copy(pair, old_function) ||
      may_be_folded_instance(pair, old_function))
    return Objection::MayBeAnotherCopy;
  if (graphs_.old_graph.may_live_elsewhere[pair.old_id])
    return to_taking_live_record(pair);
  return std::nullopt;
}

} // namespace sprof::matcher
