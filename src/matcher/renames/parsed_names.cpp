#include "matcher/renames/parsed_names.h"

#include "support/for_each_index.h"

#include <algorithm>

namespace sprof::matcher {
namespace {

// Names are demangled on all threads, this many at a time, so that few are held as text.
constexpr size_t kDemanglingBatch = 4096;

} // namespace

ParsedNames::ParsedNames(const Graphs &graphs, const MatchOptions &options)
    : graphs_(graphs), options_(options), olds_(graphs.old_graph.size()),
      news_(graphs.new_graph.size()),
      base_names_{{graphs.old_graph.size(), kNoWord}, {graphs.new_graph.size(), kNoWord}} {}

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

  // All names share `words_`, so only one thread parses the demangled text.
  std::vector<SymbolParts> batch;
  for (size_t start = 0; start < unparsed.size(); start += kDemanglingBatch) {
    batch.resize(std::min(kDemanglingBatch, unparsed.size() - start));
    for_each_index(batch.size(), options_.threads,
                   [&](size_t i) { batch[i] = split_symbol(text_of(unparsed[start + i])); });
    for (size_t i = 0; i < batch.size(); i++)
      table[unparsed[start + i]] = std::make_unique<Parsed>(Parsed{parse_name(batch[i], words_)});
  }
  for_each_index(unparsed.size(), options_.threads,
                 [&](size_t i) { update_form(table, unparsed[i]); });
}

void ParsedNames::parse(std::span<const OldId> old_ids, std::span<const NewId> new_ids) {
  parse_into(olds_, old_ids);
  parse_into(news_, new_ids);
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
  update_forms(olds_);
  update_forms(news_);
  return true;
}

void ParsedNames::forget_rules() { rules_ = std::make_unique<NameRules>(words_); }

} // namespace sprof::matcher
