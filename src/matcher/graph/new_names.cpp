#include "matcher/graph/new_names.h"

#include "names/name_list.h"
#include "profile/gcov_symbols.h"

#include <algorithm>

namespace sprof::matcher {

NewNames::NewNames(const Program &program, const Policy &policy, const Traits &old_profile)
    : program_names_(&program.names) {
  uint32_t count = program.names.size();
  names_.reserve(count);
  by_program_id_.reserve(count);
  for (uint32_t id = 0; id < count; id++)
    by_program_id_.push_back(names_.add(program.names[NameId{id}]));
  if (policy.cuts_suffixes)
    add_all_spellings(program, old_profile.unique_suffixes);
  if (old_profile.gcov_symbols) {
    gcov_symbols_ = &program.gcov_symbols;
    find_by_source_file(*old_profile.gcov_symbols);
  } else {
    ignore_source_files(program.gcov_symbols);
  }
  if (policy.cuts_suffixes)
    add_aliases(program);
}

void NewNames::add_all_spellings(const Program &program, bool unique_suffixes) {
  uint32_t count = program.names.size();
  // Of several descriptions of a name, the one that cuts least decides.
  std::vector<SuffixPolicy> policies(count, SuffixPolicy::All);
  for (const ProgramFunction &function : program.functions) {
    SuffixPolicy &known = policies[index_of(function.name)];
    known = std::max(known, function.policy);
  }
  for (uint32_t id = 0; id < count; id++)
    add_spellings(NameId{id}, policies[id], unique_suffixes);
}

void NewNames::find_by_source_file(const GcovSymbols &old_symbols) {
  for (const auto &[old_name, old] : old_symbols) {
    std::string long_name = long_name_of(old);
    const std::string &other_name = old_name == long_name ? old.symbol : long_name;
    const GcovSymbol *today = gcov_symbol_of(other_name);
    std::optional<NameId> id = program_names_->find(other_name);
    if (today && id && long_name_of(*today) == long_name)
      by_source_file_.emplace(old_name, (*this)[*id]);
  }
}

// A profile without files has one record for all the functions of a name.
void NewNames::ignore_source_files(const GcovSymbols &symbols) {
  for (const auto &[name, symbol] : symbols)
    if (std::optional<NameId> id = program_names_->find(name))
      by_program_id_[index_of(*id)] = add(symbol.symbol);
}

const GcovSymbol *NewNames::gcov_symbol_of(Name new_name) const {
  if (!gcov_symbols_)
    return nullptr;
  auto found = gcov_symbols_->find(new_name.text());
  return found == gcov_symbols_->end() ? nullptr : &found->second;
}

// A name that has a body is a function, whatever another module makes it an alias of.
void NewNames::add_aliases(const Program &program) {
  std::vector<bool> has_body(program.names.size());
  for (const ProgramFunction &function : program.functions)
    has_body[index_of(function.name)] = true;
  for (Alias alias : program.aliases) {
    if (has_body[index_of(alias.name)] || !has_body[index_of(alias.function)])
      continue;
    aliases_.intern(program.names[alias.name]);
    by_program_id_[index_of(alias.name)] = (*this)[alias.function];
  }
}

// spellings_of() lists the names to try. Here each of two has a meaning, and the full one keeps its
// unique suffix even if the profile does not, so that static functions stay apart.
void NewNames::add_spellings(NameId id, SuffixPolicy policy, bool unique_suffixes) {
  std::string_view text = (*program_names_)[id].text();
  if (text.find('.') == std::string_view::npos)
    return;
  SuffixPolicy at_most_selected = std::max(policy, SuffixPolicy::Selected);
  NewId full = add(canonical_name(text, at_most_selected, /*keep_unique_suffix=*/true));
  by_program_id_[index_of(id)] = full;
  // Whatever has a unique suffix got the policy Selected with it, though a mere callee does not
  // show that.
  SuffixPolicy effective = has_unique_suffix(text) ? at_most_selected : policy;
  add_short(canonical_name(text, effective, unique_suffixes), full);
}

std::optional<NewId> NewNames::find(Name name) const {
  if (auto found = by_source_file_.find(name.text()); found != by_source_file_.end())
    return found->second;
  if (std::optional<NameId> id = program_names_->find(name))
    return (*this)[*id];
  if (std::optional<NameId> id = added_.find(name))
    return NewId{program_names_->size() + index_of(*id)};
  return std::nullopt;
}

std::optional<NewId> NewNames::find_short(Name name) const {
  std::optional<NameId> id = short_names_.find(name);
  return id ? std::optional(by_short_name_[index_of(*id)]) : std::nullopt;
}

NewId NewNames::add(Name name) {
  if (std::optional<NewId> known = find(name))
    return *known;
  return names_.add(added_[added_.intern(name)]);
}

// Of the functions that share a short name, the first in name order gets it, so that the order of
// the program's functions does not matter.
void NewNames::add_short(Name name, NewId id) {
  uint32_t index = index_of(short_names_.intern(name));
  if (index == by_short_name_.size())
    by_short_name_.push_back(id);
  else if (compare_names(names_[id], names_[by_short_name_[index]]) < 0)
    by_short_name_[index] = id;
}

} // namespace sprof::matcher
