// The parsed names of the functions that the search looks at, kept up to date with the rules.
//
// Demangling is the costliest step of matching, so only the names without a namesake are parsed,
// and each only once. When a rule such as "v1 becomes v2" is learnt, their forms are made again.
//
// Until there is a rule, names lead to a candidate only through a common base name. So an old name
// whose base name no new one has is deferred: it is parsed only if something else finds it a
// candidate. That spares a large profile nearly all parsing against a small program.
#pragma once

#include "matcher/locations/comparison.h"
#include "matcher/renames/name_form.h"

#include <memory>
#include <span>

namespace sprof::matcher {

class ParsedNames {
public:
  /// Borrows both.
  ParsedNames(const Graphs &graphs, const MatchOptions &options);
  ParsedNames(const ParsedNames &) = delete;
  ParsedNames &operator=(const ParsedNames &) = delete;
  ~ParsedNames() = default;

  /// Parses those of these names that are not parsed yet.
  void parse(std::span<const OldId> old_ids, std::span<const NewId> new_ids);
  /// The same, but it defers the old names that it can.
  void parse_or_defer(std::span<const OldId> old_ids, std::span<const NewId> new_ids);
  bool is_deferred(OldId id) const { return is_deferred_[id]; }
  void parse_all_deferred();
  /// Learns from the renames that `pairing` has gained since the last call. Returns whether any
  /// form may have changed.
  bool learn_rules(const Pairing &pairing);
  void forget_rules();

  /// The form of a name that is not parsed is not known, and is like no other.
  const NameForm &form(OldId id) const { return olds_[id] ? olds_[id]->form : unknown_; }
  const NameForm &form(NewId id) const { return news_[id] ? news_[id]->form : unknown_; }
  const BaseNames &base_names() const { return base_names_; }
  const NameRules &rules() const { return *rules_; }

private:
  struct Parsed {
    NameTree tree;
    NameForm form = {};
  };
  template <class Id> using Table = IdVector<Id, std::unique_ptr<Parsed>>;

  void parse_new(std::span<const NewId> ids);
  void parse_old(std::span<const OldId> ids);
  bool may_have_new_base(OldId id) const;
  template <class Id> void parse_into(Table<Id> &table, std::span<const Id> ids);
  template <class Id> void update_form(Table<Id> &table, Id id);
  template <class Id> void update_forms(Table<Id> &table);

  const Graphs &graphs_;
  const MatchOptions &options_;
  Words words_;
  std::unique_ptr<NameRules> rules_ = std::make_unique<NameRules>(words_);
  Table<OldId> olds_;
  Table<NewId> news_;
  BaseNames base_names_;
  IdVector<OldId, bool> is_deferred_;
  /// The base names of the new names that are parsed.
  NameTable new_bases_;
  NameForm unknown_;
  uint32_t pairs_observed_ = 0;
};

} // namespace sprof::matcher
