#include "matcher/similar_names.h"

#include "matcher/renames/name_form.h"
#include "matcher/weights.h"
#include "names/base_identifiers.h"
#include "support/hash.h"

#include <algorithm>
#include <unordered_map>

namespace sprof::matcher {
namespace {

/// Names that differ in their template arguments are left out: other instances of a template are
/// many, and live in other modules.
bool is_worth_loading(const NameLikeness &likeness) {
  return likeness.level >= NameLikeness::SameInstance ||
         (likeness.level == NameLikeness::SameBase &&
          likeness.words > weights::kMinWordShareToLoad);
}

/// The new names, each with the old ones that are most like it so far.
class SimilarNames {
public:
  explicit SimilarNames(const MatchLimits &limits) : limits_(limits) {}

  /// The last identifier of each new name.
  std::vector<std::string_view> identifiers() const {
    std::vector<std::string_view> all;
    all.reserve(scopes_by_identifier_.size());
    for (const auto &[identifier, scopes] : scopes_by_identifier_)
      all.push_back(identifier);
    return all;
  }

  void add_new(std::string_view name) {
    if (!is_parsable(name))
      return;
    NameTree tree = parse_name(split_symbol(name), words_);
    // A mangled name abbreviates some words, such as `std` and operators.
    std::vector<std::string_view> spelt_out;
    for (uint32_t at : path_of(tree.items, words_))
      if (std::string_view word = words_[tree.items[at].word]; name.find(word) != word.npos)
        spelt_out.push_back(word);
    if (spelt_out.empty())
      return;
    std::string_view last = spelt_out.back();
    std::string_view scope = spelt_out.size() > 1 ? spelt_out[spelt_out.size() - 2] : last;
    if (std::vector<std::string_view> &scopes = scopes_by_identifier_[last];
        std::ranges::find(scopes, scope) == scopes.end())
      scopes.push_back(scope);
    new_names_.push_back({form_of(tree, Side::New, no_rules_)});
  }

  /// Files each new name under keys, so that an old name meets only those that it may fit. Where
  /// many have one base name, as a template's instances do, an old name must also be of the same
  /// instance, or have the word that best tells the new one from the others.
  void finish_new() {
    std::unordered_map<uint64_t, uint32_t> uses;
    for (const NewName &name : new_names_) {
      uses[key_of(name.form)]++;
      for (uint64_t word : name.form.words)
        uses[key_of(name.form, word)]++;
    }
    for (NewName &name : new_names_) {
      const NameForm &form = name.form;
      if (uses[key_of(form)] <= limits_.max_candidates || form.words.empty()) {
        by_key_.emplace(key_of(form), &name);
        continue;
      }
      auto uses_of = [&](uint64_t word) { return uses[key_of(form, word)]; };
      by_key_.emplace(key_of(form, std::ranges::min(form.words, {}, uses_of)), &name);
      by_key_.emplace(form.instance_hash, &name);
    }
  }

  /// Whether `old_name` holds the last two identifiers of some new name.
  bool may_resemble(std::string_view old_name) const {
    if (!is_parsable(old_name))
      return false;
    auto occurs = [&](std::string_view scope) { return old_name.find(scope) != scope.npos; };
    bool resembles = false;
    for_each_base_identifier(old_name, [&](std::string_view word) {
      if (auto found = scopes_by_identifier_.find(word); found != scopes_by_identifier_.end())
        resembles |= std::ranges::any_of(found->second, occurs);
    });
    return resembles;
  }

  void offer_old(std::string_view old_name) {
    NameForm form = form_of(parse_name(split_symbol(old_name), words_), Side::Old, no_rules_);
    auto offer_under = [&](uint64_t key) {
      for (auto [entry, end] = by_key_.equal_range(key); entry != end; ++entry)
        offer(old_name, form, *entry->second);
    };
    offer_under(key_of(form));
    offer_under(form.instance_hash);
    for (uint64_t word : form.words)
      offer_under(key_of(form, word));
  }

  /// Where too many old names tie, none is returned.
  std::vector<Name> closest() const {
    std::vector<Name> names;
    for (const NewName &new_name : new_names_)
      if (new_name.closest.size() <= limits_.max_candidates)
        names.insert(names.end(), new_name.closest.begin(), new_name.closest.end());
    return names;
  }

private:
  struct NewName {
    NameForm form;
    float closeness = 0;
    std::vector<Name> closest = {};
  };

  static uint64_t key_of(const NameForm &form) { return hash_number(form.base); }
  static uint64_t key_of(const NameForm &form, uint64_t word) {
    return hash_combine(key_of(form), word);
  }

  static void offer(std::string_view old_name, const NameForm &form, NewName &new_name) {
    NameLikeness likeness = compare(form, new_name.form);
    // The level decides, and within a level the share of words does.
    float closeness = float(likeness.level) + likeness.words;
    if (!is_worth_loading(likeness) || closeness < new_name.closeness)
      return;
    if (closeness > new_name.closeness)
      new_name.closest.clear();
    new_name.closeness = closeness;
    if (new_name.closest.empty() || new_name.closest.back() != Name(old_name))
      new_name.closest.emplace_back(old_name);
  }

  bool is_parsable(std::string_view name) const {
    return !name.empty() && name.size() <= limits_.max_parsed_name_bytes;
  }

  const MatchLimits &limits_;
  Words words_;
  NameRules no_rules_{words_};
  std::vector<NewName> new_names_;
  std::unordered_multimap<uint64_t, NewName *> by_key_;
  /// The last identifier of each new name, with those that come just before it.
  std::unordered_map<std::string_view, std::vector<std::string_view>> scopes_by_identifier_;
};

} // namespace

Result<std::vector<Name>> find_similar_names(const Reader &reader, const Program &module,
                                             const NewGraph &graph, const MatchOptions &options) {
  SimilarNames similar(options.limits);
  for (NewId id : graph.ids())
    if (graph.renamable[id] && graph.has_body(id))
      similar.add_new(graph.names[id].text());
  std::vector<std::string_view> identifiers = similar.identifiers();
  if (identifiers.empty() || reader.traits().md5_names)
    return std::vector<Name>();
  similar.finish_new();

  SPROF_TRY(std::vector<NameId> ids, reader.function_names_with_base(identifiers, options.threads));
  for (NameId id : ids) {
    Name name = reader.names()[id];
    if (similar.may_resemble(name.text()) && !module.names.find(name))
      similar.offer_old(name.text());
  }
  return similar.closest();
}

} // namespace sprof::matcher
