#include "matcher/renames/parsed_names.h"

#include "names/base_identifiers.h"
#include "support/for_each_index.h"

#include <algorithm>
#include <ranges>

namespace sprof::matcher {
namespace {

// Names are demangled on all threads, this many at a time, so that few are held as text.
constexpr size_t kDemanglingBatch = 512;

} // namespace

ParsedNames::ParsedNames(const Graphs &graphs, const MatchOptions &options)
    : graphs_(graphs), options_(options), olds_(graphs.old_graph.size()),
      news_(graphs.new_graph.size()),
      base_names_{{graphs.old_graph.size(), kNoWord}, {graphs.new_graph.size(), kNoWord}},
      is_deferred_(graphs.old_graph.size()) {}

template <class Id> void ParsedNames::update_form(Table<Id> &table, Id id) {
  if (Parsed *parsed = table[id].get()) {
    parsed->form = form_of(parsed->tree, side_of(id), *rules_);
    base_names_[id] = parsed->form.base;
  }
}

template <class Id> void ParsedNames::update_forms(Table<Id> &table) {
  for_each_index(table.size(), options_.threads,
                 [&](size_t index) { update_form(table, static_cast<Id>(index)); });
}

template <class Id> void ParsedNames::parse_into(Table<Id> &table, std::span<const Id> ids) {
  auto text_of = [&](Id id) { return graphs_.graph_of(id).names[id].text(); };
  std::vector<Id> unparsed;
  for (Id id : ids)
    if (size_t bytes = text_of(id).size();
        !table[id] && bytes != 0 && bytes <= options_.limits.max_parsed_name_bytes)
      unparsed.push_back(id);
  sort_unique(unparsed);

  // All names share `words_`, so only one thread at a time parses the demangled text.
  auto batch_at = [&](size_t batch) {
    return std::span(unparsed) | std::views::drop(batch * kDemanglingBatch) |
           std::views::take(kDemanglingBatch);
  };
  size_t batches = (unparsed.size() + kDemanglingBatch - 1) / kDemanglingBatch;
  std::vector<PerWorker<std::vector<SymbolParts>>> parts(worker_count(batches, options_.threads));
  auto demangle_batch = [&](size_t batch, unsigned worker) {
    parts[worker].clear();
    for (Id id : batch_at(batch))
      parts[worker].push_back(split_symbol(text_of(id)));
    return Result<void>();
  };
  auto parse_batch = [&](size_t batch, unsigned worker) {
    for (size_t i = 0; Id id : batch_at(batch))
      table[id] = std::make_unique<Parsed>(Parsed{parse_name(parts[worker][i++], words_)});
    return Result<void>();
  };
  (void)parallel_ordered(batches, options_.threads, demangle_batch, parse_batch);
  for_each_index(unparsed.size(), options_.threads,
                 [&](size_t i) { update_form(table, unparsed[i]); });
}

void ParsedNames::parse_new(std::span<const NewId> ids) {
  parse_into(news_, ids);
  for (NewId id : ids) {
    std::string_view base = words_[form(id).base];
    new_bases_.intern(base.substr(base.starts_with('~') ? 1 : 0));
    // The two differ if the symbol cannot be demangled.
    new_bases_.intern(spelt_base_name(graphs_.new_graph.names[id].text()).value_or(""));
  }
}

void ParsedNames::parse_old(std::span<const OldId> ids) {
  parse_into(olds_, ids);
  for (OldId id : ids)
    is_deferred_[id] = false;
}

bool ParsedNames::may_have_new_base(OldId id) const {
  std::optional<std::string_view> base = spelt_base_name(graphs_.old_graph.names[id].text());
  return !base || new_bases_.find(*base);
}

void ParsedNames::parse(std::span<const OldId> old_ids, std::span<const NewId> new_ids) {
  parse_old(old_ids);
  parse_or_defer({}, new_ids);
}

void ParsedNames::parse_or_defer(std::span<const OldId> old_ids, std::span<const NewId> new_ids) {
  uint32_t known_bases = new_bases_.size();
  parse_new(new_ids);
  for (OldId id : old_ids)
    is_deferred_[id] = true;
  if (!old_ids.empty() || new_bases_.size() != known_bases)
    parse_old(select_ids<OldId>(olds_.size(), options_.threads, [&](OldId id) {
      return is_deferred(id) && may_have_new_base(id);
    }));
}

void ParsedNames::parse_all_deferred() {
  parse_old(select_ids<OldId>(olds_.size(), 1, [&](OldId id) { return is_deferred(id); }));
}

bool ParsedNames::learn_rules(const Pairing &pairing) {
  for (; pairs_observed_ < pairing.all().size(); pairs_observed_++) {
    const Pair &pair = pairing[PairId{pairs_observed_}];
    if (pair.suggests_edit() && !graphs_.old_graph.namesakes[pair.old_id] && olds_[pair.old_id] &&
        news_[pair.new_id])
      rules_->observe(olds_[pair.old_id]->tree, news_[pair.new_id]->tree);
  }
  if (!rules_->learn())
    return false;
  parse_all_deferred();
  update_forms(olds_);
  update_forms(news_);
  return true;
}

void ParsedNames::forget_rules() { rules_ = std::make_unique<NameRules>(words_); }

} // namespace sprof::matcher
