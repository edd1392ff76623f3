#include "merge/edits.h"

#include "common/limits.h"
#include "common/name_options.h"
#include "common/name_printer.h"
#include "common/table.h"
#include "common/warnings.h"
#include "sprof/files.h"
#include "sprof/search.h"

#include <functional>

namespace sprof::tool {
namespace {

Result<uint64_t> cold_threshold(const MergeFlags &flags, const Source &source) {
  if (given(flags.cold_count))
    return flags.cold_count.getValue();
  SPROF_TRY(Summary summary, compute_summary(source, {flags.contextless, threads()}));
  return summary.cold_threshold(flags.cold_cutoff).value_or(0);
}

KeyFilter key_filter(const MergeFlags &flags) {
  return {.also_keep = {flags.keep_patterns.begin(), flags.keep_patterns.end()},
          .also_drop = {flags.drop_patterns.begin(), flags.drop_patterns.end()}};
}

// Once the inputs are gone, the total is the only copy of their samples.
Result<void> check_keeps_samples(const MergeFlags &flags, std::optional<double> share_to_keep) {
  std::vector<std::reference_wrapper<const cl::Option>> lossy = {flags.shard,
                                                                 flags.remove,
                                                                 flags.trim_cold,
                                                                 flags.keep_patterns,
                                                                 flags.drop_patterns,
                                                                 flags.max_targets,
                                                                 flags.size_limit,
                                                                 flags.drop_folded,
                                                                 flags.keep_lists,
                                                                 flags.max_functions,
                                                                 flags.drop_indirect_targets};
  if (share_to_keep.value_or(1) < 1)
    lossy.emplace_back(flags.keep_hottest);
  for (const cl::Option &option : lossy)
    if (option.getNumOccurrences() > 0)
      return usage_error("--consume would delete samples that --" + option.ArgStr.str() +
                         " leaves out: give that to a second merge, which reads the total");
  return {};
}

Result<Summary> summary_to_keep(const MergeFlags &flags, const Source &source,
                                const WriteOptions &options) {
  if (!stores_summary(options, source.traits()))
    return usage_error(
        "--keep-summary needs a format that stores one: extbinary, binary or gcov 3");
  if (std::optional<Summary> stored = source.stored_summary())
    return *stored;
  return compute_summary(source, {flags.contextless, threads()});
}

// Such as "3 of 10 records".
std::string part_of(uint64_t part, uint64_t whole, std::string_view noun) {
  return with_commas(part) + " of " + counted(whole, noun);
}

std::string describe_dropped(const Tally &before, const Tally &after) {
  if (after.records != before.records)
    return part_of(before.records - after.records, before.records, "record") + ", with " +
           percent(ratio(before.samples - after.samples, before.samples)) + " of the samples";
  if (after.targets != before.targets)
    return part_of(before.targets - after.targets, before.targets, "call target");
  return "nothing";
}

} // namespace

Result<Edits> Edits::plan(const MergeFlags &flags) {
  Edits edits(flags);
  if (given(flags.keep_hottest)) {
    SPROF_TRY(edits.share_to_keep_, parse_percent("--keep-hottest", flags.keep_hottest));
  }
  if (flags.consume)
    SPROF_CHECK(check_keeps_samples(flags, edits.share_to_keep_));
  if (flags.cold_cutoff > kColdCutoff)
    return usage_error("--profile-summary-cutoff-cold is at most " + std::to_string(kColdCutoff));
  bool needs_whole = flags.merge_cold || flags.trim_cold || flags.layout != Layout::Same ||
                     edits.share_to_keep_ || flags.size_limit != 0 || given(flags.drop_folded) ||
                     given(flags.max_inline_depth) || given(flags.max_inlinees) ||
                     given(flags.max_functions) || flags.drop_indirect_targets ||
                     flags.keep_summary;
  if (given(flags.shard) && needs_whole)
    return usage_error("trimming and layout conversion need the whole profile: give them to the "
                       "merge that joins the shards");
  if (given(flags.drop_folded) && flags.drop_folded < 2)
    return usage_error("--drop-folded takes the size of a group of copies, which is at least 2");
  // Filtering an empty profile checks the regular expressions.
  SPROF_CHECK(filter_functions(Profile(), key_filter(flags)));

  SPROF_TRY(edits.known_names_, read_known_names(flags.names_from));
  if (given(flags.renames)) {
    SPROF_TRY(edits.renames_, read_renames(flags.renames.getValue()));
    warn_of_splits(edits.renames_.renames);
  }
  for (const std::string &list : flags.symbol_lists) {
    SPROF_TRY(std::vector<ListLine> lines, read_list(list));
    if (lines.empty())
      warn(list + ": the symbol list is empty");
    for (const ListLine &line : lines)
      edits.symbols_.intern(line.text);
  }
  for (const std::string &list : flags.keep_lists) {
    SPROF_TRY(std::vector<ListLine> lines, read_list(list));
    for (ListLine &line : lines)
      edits.listed_.push_back(std::move(line.text));
  }
  return edits;
}

Result<void> Edits::add_stage(Result<View> view) {
  SPROF_CHECK(view);
  current_ = stages_.emplace_back(*std::move(view)).get();
  return {};
}

Result<void> Edits::add_noted_stage(const cl::Option &option, Result<View> view) {
  SPROF_TRY(Tally before, tally(current(), threads()));
  SPROF_CHECK(add_stage(std::move(view)));
  SPROF_TRY(Tally after, tally(current(), threads()));
  note("--" + option.ArgStr.str() + " drops " + describe_dropped(before, after));
  return {};
}

Result<void> Edits::replace_stages(Result<Profile> profile) {
  SPROF_CHECK(profile);
  stages_.clear();
  return add_stage(std::make_unique<Profile>(*std::move(profile)));
}

Result<void> Edits::change_names() {
  if (!flags_->names_from.empty())
    SPROF_CHECK(add_stage(with_names(current(), known_names_, threads())));
  if (renames_.renames.empty())
    return {};
  return replace_stages(rename(current(), renames_.renames, {threads()}));
}

Result<void> Edits::drop_folded() {
  if (!given(flags_->drop_folded))
    return {};
  SPROF_TRY(std::vector<FoldedCopies> groups,
            find_folded_copies(current(), flags_->drop_folded, threads()));
  SPROF_CHECK(add_noted_stage(flags_->drop_folded, drop_folded_copies(current(), groups)));
  constexpr size_t kGroupsToName = 3;
  NamePrinter spell(current().names(), /*demangled=*/true);
  for (const FoldedCopies &group : first_rows(groups, kGroupsToName))
    note(spell(group.names.front()) + " and " + counted(group.names.size() - 1, "other function") +
         " have the same " + counted(group.samples, "sample"));
  return {};
}

Result<void> Edits::remove() {
  if (flags_->remove.empty())
    return {};
  SPROF_CHECK(current().prepare(threads()));
  std::vector<std::string> queries(flags_->remove.begin(), flags_->remove.end());
  std::vector<std::vector<NameId>> by_query = search_names(current().names(), queries, threads());
  // A suggestion reads every name, so only the first absent one gets any.
  bool may_suggest = true;
  std::vector<NameId> names;
  for (size_t i = 0; i < queries.size(); i++) {
    const std::string &query = queries[i];
    const std::vector<NameId> &found = by_query[i];
    if (found.empty() && std::exchange(may_suggest, false))
      warn("--remove: " + no_such_name(current().names(), query));
    else if (found.empty())
      warn("--remove: the profile has no function '" + query + "' either");
    else if (found.size() > 1)
      note("--remove: '" + query + "' names " + counted(found.size(), "function"));
    names.insert(names.end(), found.begin(), found.end());
  }
  return add_stage(remove_functions(current(), names, threads()));
}

Result<void> Edits::change_layout() {
  const MergeFlags &flags = *flags_;
  bool has_contexts = current().traits().context_sensitive;
  if (flags.trim_cold || (flags.merge_cold && has_contexts)) {
    SPROF_TRY(uint64_t threshold, cold_threshold(flags, current()));
    ColdContexts cold{threshold, flags.merge_cold, flags.cold_frames, flags.trim_cold};
    SPROF_CHECK(replace_stages(reduce_cold_contexts(current(), cold, {threads()})));
  }
  if (flags.layout == Layout::Same || (flags.layout == Layout::Nest && !has_contexts))
    return {};
  return replace_stages(flags.layout == Layout::Flat
                            ? flatten(current(), {threads()})
                            : nest(current(), flags.merged_base_profiles,
                                   {.threads = threads(), .limits = limits().profile}));
}

Result<void> Edits::cap_inlinees() {
  InlineCaps caps{given(flags_->max_inline_depth), given(flags_->max_inlinees)};
  if (!caps.max_depth && !caps.max_inlinees)
    return {};
  SPROF_TRY(Tally before, tally(current(), threads()));
  SPROF_CHECK(replace_stages(cap_inlining(current(), caps, {threads()})));
  SPROF_TRY(Tally after, tally(current(), threads()));
  std::string left = current().traits().context_sensitive
                         ? part_of(after.records, before.records, "context")
                         : part_of(after.inlinees, before.inlinees, "inlinee");
  note("the caps leave " + left + ", and no sample is dropped");
  return {};
}

Result<void> Edits::filter() {
  if (!flags_->keep_patterns.empty() || !flags_->drop_patterns.empty()) {
    uint32_t unfiltered = current().function_count();
    SPROF_CHECK(add_stage(filter_functions(current(), key_filter(*flags_), threads())));
    if (unfiltered > 0 && current().function_count() == 0)
      warn("the filter leaves no function");
  }
  return {};
}

Result<void> Edits::keep_listed() {
  if (flags_->keep_lists.empty())
    return {};
  SPROF_TRY(ListedNames listed, find_listed(current(), listed_, threads()));
  if (listed.found.empty())
    return failure("--keep-list names no function that the profile has");
  if (!listed.absent.empty())
    note("--keep-list: the profile lacks " + part_of(listed.absent.size(), listed_.size(), "name") +
         ", such as '" + listed.absent.front() + "'");
  return add_noted_stage(flags_->keep_lists, keep_functions(current(), listed.found, threads()));
}

Result<void> Edits::trim() {
  const MergeFlags &flags = *flags_;
  if (share_to_keep_)
    SPROF_CHECK(add_stage(keep_hottest(current(), *share_to_keep_, threads())));
  if (given(flags.max_functions))
    SPROF_CHECK(add_noted_stage(flags.max_functions,
                                keep_hottest_functions(current(), flags.max_functions, threads())));
  if (flags.drop_indirect_targets) {
    SPROF_CHECK(
        add_noted_stage(flags.drop_indirect_targets, drop_indirect_targets(current(), threads())));
    if (!current().has_descriptions())
      note("the profile does not describe its code, so an indirect call with one target looks "
           "direct, and keeps it; --max-targets 0 drops every target");
  }
  if (given(flags.max_targets))
    SPROF_CHECK(add_stage(cap_targets(current(), flags.max_targets)));
  return {};
}

Result<void> Edits::set_traits_and_symbols(WriteOptions &options) {
  options.summary_merges_contexts = flags_->contextless;
  Traits traits = current().traits();
  traits.partial = given(flags_->partial).value_or(traits.partial);
  traits.vtables |= flags_->vtables;
  if (traits != current().traits())
    SPROF_CHECK(add_stage(with_traits(current(), traits)));
  if (flags_->symbol_lists.empty())
    return {};

  // Dropping the inputs' lists does not drop the one that was asked for.
  std::vector<Name> symbols;
  if (std::exchange(options.symbol_list, true)) {
    SPROF_TRY(symbols, current().symbols());
  }
  for (uint32_t id = 0; id < symbols_.size(); id++)
    symbols.push_back(symbols_[NameId{id}]);
  return add_stage(with_symbols(current(), std::move(symbols)));
}

Result<void> Edits::fit_size_limit(const WriteOptions &options) {
  if (flags_->size_limit == 0)
    return {};
  uint32_t unlimited = current().function_count();
  Result<View> limited = limit_size(current(), flags_->size_limit, options);
  // This limit is not one that --limit moves.
  if (!limited && limited.error().code == ErrorCode::LimitExceeded)
    return failure(limited.error().message());
  SPROF_CHECK(add_stage(std::move(limited)));
  if (current().function_count() < unlimited)
    note("the size limit keeps the hottest " + with_commas(current().function_count()) + " of " +
         counted(unlimited, "function"));
  return {};
}

Result<void> Edits::apply_and_save(const Source &merged, const std::string &path,
                                   WriteOptions options, bool replaces_input) {
  stages_.clear();
  current_ = &merged;
  std::optional<Summary> summary;
  if (flags_->keep_summary) {
    SPROF_TRY(summary, summary_to_keep(*flags_, merged, options));
    options.keep_summary = true;
  }
  SPROF_CHECK(change_names());
  SPROF_CHECK(drop_folded());
  SPROF_CHECK(remove());
  SPROF_CHECK(change_layout());
  SPROF_CHECK(cap_inlinees());
  SPROF_CHECK(filter());
  SPROF_CHECK(keep_listed());
  SPROF_CHECK(trim());
  SPROF_CHECK(set_traits_and_symbols(options));
  if (summary)
    SPROF_CHECK(add_stage(with_summary(current(), *std::move(summary))));
  SPROF_CHECK(fit_size_limit(options));
  return save_profile(current(), path, options, replaces_input, flags_->output.path());
}

} // namespace sprof::tool
