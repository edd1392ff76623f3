// Matches one module, reading as little of the profile as it can.
//
// The module defines `main` and `roast`, so only the record of `main` is loaded at first. That
// shows a call to `bake` where the module now calls `roast`. So the record of `bake` is loaded and
// the match is made again, until it wants no more records.
#include "matcher/renames/search.h"
#include "matcher/result/decide.h"
#include "matcher/result/make_match.h"
#include "matcher/similar_names.h"
#include "matcher/weights.h"
#include "names/name_list.h"
#include "program/unite_copies.h"
#include "program/validate.h"

#include <algorithm>
#include <unordered_set>

namespace sprof {
namespace matcher {
namespace {

/// The records that have been read so far, each decoded once.
class LoadedRecords {
public:
  explicit LoadedRecords(const Reader &reader) : reader_(reader) {}

  /// Requires a call of add().
  const Profile &profile() const { return *profile_; }
  /// The reader's index of each function of profile().
  std::span<const FunctionIndex> indexes() const { return indexes_; }
  bool has(FunctionIndex record) const { return loaded_.contains(record); }

  Result<void> add(std::vector<FunctionIndex> records) {
    sort_unique(records);
    std::erase_if(records, [&](FunctionIndex record) { return !loaded_.insert(record).second; });
    if (profile_ && records.empty())
      return {};
    SPROF_TRY(Profile more, reader_.extract(records));
    indexes_.insert(indexes_.end(), records.begin(), records.end());
    if (profile_) {
      SPROF_CHECK(
          for_each_version(more, 1, [&](Function version, FunctionIndex, unsigned) -> Result<void> {
            SPROF_CHECK(profile_->add_from(more, version));
            return {};
          }));
    } else {
      profile_ = std::move(more);
      profile_->traits().unique_suffixes = reader_.keeps_unique_suffix();
    }
    return {};
  }

private:
  const Reader &reader_;
  std::optional<Profile> profile_;
  std::vector<FunctionIndex> indexes_;
  std::unordered_set<FunctionIndex> loaded_;
};

/// Adds the callees of `caller` whose records are not loaded. A helper that has gone since would
/// hide what it called, so its callees are added too.
void add_unloaded_callees(OldId caller, const OldGraph &graph,
                          const IdVector<OldId, bool> &unloaded, std::vector<Name> &wanted) {
  for (OldId callee : graph.callees[caller]) {
    if (unloaded[callee])
      wanted.push_back(graph.names[callee]);
    if (graph.renamable[callee])
      for (OldId next : graph.callees[callee])
        if (unloaded[next])
          wanted.push_back(graph.names[next]);
  }
}

/// The old names of the functions that the module defines under another name.
std::vector<Name> renamed_functions(const SearchState &state) {
  std::vector<Name> names;
  for (const Pair &pair : state.pairing.all())
    if (pair.renamed && state.graphs.new_graph.has_body(pair.new_id))
      names.push_back(state.graphs.old_graph.names[pair.old_id]);
  return names;
}

/// The unloaded functions that a paired function called if it now calls a new
/// one instead. Once names are known to have changed by rule, all that it called are wanted.
std::vector<Name> wanted_records(const SearchState &state, const IdVector<OldId, bool> &unloaded) {
  const OldGraph &old_graph = state.graphs.old_graph;
  const NewGraph &new_graph = state.graphs.new_graph;
  bool has_rules = !state.names.rules().empty();
  std::vector<Name> wanted;
  for (PairId id : state.pairing.all().ids()) {
    const Pair &pair = state.pairing[id];
    bool calls_new_function = std::ranges::any_of(
        new_graph.callees[pair.new_id], [&](NewId callee) { return new_graph.renamable[callee]; });
    if (calls_new_function)
      for (const Vote &vote : state.votes[id].votes)
        if (unloaded[vote.old_callee])
          wanted.push_back(old_graph.names[vote.old_callee]);
    if (has_rules && new_graph.has_body(pair.new_id))
      add_unloaded_callees(pair.old_id, old_graph, unloaded, wanted);
  }
  return wanted;
}

/// The bodies of a part of the profile, under the ids that the graph of all of it has for them. The
/// two may differ in which version is the main one.
CountedBodies by_graph_id(UnitedCopies<OldId> &part, const OldGraph &graph) {
  CountedBodies bodies(graph.size());
  auto place = [&](OldId main, OldBody &body) {
    OldId id = graph.version_of(main, body.checksums.only());
    bodies[id] = std::move(body);
  };
  for (uint32_t id = 0; id < part.bodies.size(); id++)
    place(OldId{id}, part.bodies[id]);
  for (auto &[main, body] : part.other_versions)
    place(main, body);
  return bodies;
}

class ModuleMatcher {
public:
  ModuleMatcher(const Reader &reader, const Program &module, const MatchOptions &options)
      : reader_(reader), module_(module), options_(options), loaded_(reader) {}

  Result<Match> run() {
    SPROF_CHECK(load_first_records());
    for (int round = 0;; round++) {
      SPROF_TRY(Graphs graphs, make_graphs(loaded_.profile(), module_, {}, options_));
      SPROF_CHECK(exclude_known_names(graphs));
      SPROF_TRY(auto unloaded, exclude_unloaded(graphs));
      bool may_load = options_.load_candidates && round < weights::kMaxLoadingRounds;
      if (may_load && round == 0) {
        SPROF_TRY(std::vector<Name> similar,
                  find_similar_names(reader_, module_, graphs.new_graph, options_));
        SPROF_TRY(bool loaded_more, load_candidates(similar));
        if (loaded_more)
          continue;
      }
      SearchState state(graphs, options_);
      find_renames(state);
      if (may_load) {
        SPROF_TRY(bool loaded_renamed, load(renamed_functions(state)));
        SPROF_TRY(bool loaded_candidates, load_candidates(wanted_records(state, unloaded)));
        if (loaded_renamed || loaded_candidates)
          continue;
      }
      return finish(state);
    }
  }

private:
  Result<void> load_first_records() {
    std::vector<Name> own_names;
    for (const ProgramFunction &function : module_.functions) {
      Name name = module_.names[function.name];
      if (!name.has_text())
        own_names.push_back(name);
      else
        std::ranges::copy(spellings_of(name.text(), function.policy, reader_.keeps_unique_suffix()),
                          std::back_inserter(own_names));
    }
    for (Alias alias : module_.aliases)
      own_names.push_back(module_.names[alias.name]);
    SPROF_TRY(own_records_, reader_.select(own_names));
    SPROF_CHECK(loaded_.add(own_records_));
    if (!options_.load_candidates)
      SPROF_CHECK(loaded_.add(reader_.loaded()));

    std::vector<Name> settled;
    for (const NamePair &pair : options_.reviewed.renames)
      if (module_.names.find(written_name(pair.new_name)))
        settled.push_back(written_name(pair.old_name));
    SPROF_CHECK(load(settled));
    return {};
  }

  /// Returns whether any of the names had a record that was not loaded before.
  Result<bool> load(std::span<const Name> names) {
    for (Name name : names)
      requested_.intern(name);
    SPROF_TRY(std::vector<FunctionIndex> records, reader_.select(names));
    return load_records(std::move(records));
  }

  /// As load(), but takes an even sample of the contexts of a function that has very many. That is
  /// enough to judge it by, and all are loaded if it turns out to be renamed.
  Result<bool> load_candidates(std::span<const Name> names) {
    std::vector<FunctionIndex> records;
    for (Name name : names) {
      if (uint32_t known = requested_.size(); index_of(requested_.intern(name)) != known)
        continue;
      SPROF_TRY(std::vector<FunctionIndex> all, reader_.select({&name, 1}));
      for (size_t at = 0; at < all.size(); at += all.size() / weights::kContextsToJudgeBy + 1)
        records.push_back(all[at]);
    }
    return load_records(std::move(records));
  }

  Result<bool> load_records(std::vector<FunctionIndex> records) {
    size_t count = loaded_.indexes().size();
    SPROF_CHECK(loaded_.add(std::move(records)));
    return loaded_.indexes().size() != count;
  }

  /// A name that the rest of the profile knows is not new.
  Result<void> exclude_known_names(Graphs &graphs) const {
    NewGraph &graph = graphs.new_graph;
    for (NewId id : graph.ids()) {
      if (!graph.renamable[id] || graph.also_recorded[id] ||
          std::ranges::binary_search(graphs.doubted.namesakes, id))
        continue;
      SPROF_TRY(std::optional<NameId> known, reader_.find_name(graph.names[id]));
      SPROF_TRY(bool listed, reader_.in_symbol_list(graph.names[id]));
      graph.renamable[id] = !known && !listed;
    }
    return {};
  }

  Result<bool> lacks_own_record(OldId id, const OldGraph &graph) const {
    Name name = graph.names[id];
    // Its contexts under the module's functions are loaded, and show enough of it. A mere caller
    // frame does not: that gives it a line, but no checksum.
    if (reader_.traits().context_sensitive)
      return !requested_.find(name) && graph.bodies[id].checksums.empty();
    SPROF_TRY(std::optional<FunctionIndex> record, reader_.find(name));
    return record && !loaded_.has(*record);
  }

  /// An old function cannot be judged without its record. Takes those out of the search, and
  /// returns them. If the module has no new function, there is nothing to search for.
  Result<IdVector<OldId, bool>> exclude_unloaded(Graphs &graphs) const {
    OldGraph &graph = graphs.old_graph;
    IdVector<OldId, bool> unloaded(graph.size());
    if (std::ranges::none_of(graphs.new_graph.renamable, std::identity()))
      graph.renamable = IdVector<OldId, bool>(graph.size());
    for (OldId id : graph.ids()) {
      if (!graph.renamable[id])
        continue;
      SPROF_TRY(bool is_unloaded, lacks_own_record(id, graph));
      unloaded[id] = is_unloaded;
      graph.renamable[id] = !is_unloaded;
    }
    return unloaded;
  }

  /// The match covers only the module's own records and those of its renamed functions.
  Result<Match> finish(const SearchState &state) const {
    SPROF_TRY(std::vector<FunctionIndex> records, reader_.select(renamed_functions(state)));
    std::erase_if(records, [&](FunctionIndex record) { return !loaded_.has(record); });
    records.insert(records.end(), own_records_.begin(), own_records_.end());
    sort_unique(records);

    const Profile &profile = loaded_.profile();
    std::vector<bool> is_covered(profile.function_count());
    IdVector<OldId, bool> used(state.graphs.old_graph.size());
    for (uint32_t i = 0; i < is_covered.size(); i++)
      is_covered[i] = std::ranges::binary_search(records, loaded_.indexes()[i]);
    SPROF_CHECK(for_each_version(profile, 1, [&](Function version, FunctionIndex index, unsigned) {
      if (is_covered[index_of(index)])
        version.for_each_name([&](NameId id) { used[OldId{index_of(id)}] = true; });
      return Result<void>();
    }));
    SPROF_TRY(UnitedCopies<OldId> covered,
              unite_copies<OldId>(profile, {.threads = options_.threads, .wanted = &is_covered}));
    Match found = make_match(decide(state, used), by_graph_id(covered, state.graphs.old_graph));
    found.records = std::move(records);
    return found;
  }

  const Reader &reader_;
  const Program &module_;
  const MatchOptions &options_;
  /// Those of the functions that the module defines.
  std::vector<FunctionIndex> own_records_;
  LoadedRecords loaded_;
  /// The names that have been loaded, or sampled.
  NameTable requested_;
};

} // namespace
} // namespace matcher

Result<Match> match_module(const Reader &reader, const Program &module,
                           const MatchOptions &options) {
  SPROF_CHECK(validate(module));
  return matcher::ModuleMatcher(reader, module, options).run();
}

} // namespace sprof
