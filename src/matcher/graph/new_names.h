// Gives each function of the program one id, whichever of its spellings is asked for.
//
// IR may call a function `scan.__uniq.7.llvm.42`. A compiler looks that up as `scan.__uniq.7`, or
// as `scan` in a profile that was made without unique suffixes. The first is its full name here,
// and the second its short name. Several functions can share a short name, so that only serves to
// find a record that no function claims by its full name. An alias leads to its function.
//
// For GCC 16 a function is its symbol and its source file. Each side has a suffix only where that
// side has the symbol in several files, so the two may spell one function differently.
#pragma once

#include "matcher/graph/ids.h"
#include "matcher/graph/policy.h"
#include "sprof/program.h"

#include <map>
#include <optional>
#include <string>

namespace sprof::matcher {

class NewNames {
public:
  /// Borrows `program`.
  NewNames(const Program &program, const Policy &policy, const Traits &old_profile);

  /// The function that one of the program's own ids stands for.
  NewId operator[](NameId id) const { return by_program_id_[index_of(id)]; }
  std::optional<NewId> find(Name name) const;
  std::optional<NewId> find_short(Name name) const;
  bool is_alias(Name name) const { return aliases_.size() != 0 && aliases_.find(name); }
  /// Null unless both the profile and the program know source files.
  const GcovSymbol *gcov_symbol_of(Name new_name) const;
  /// find(), adding the name if it is not there.
  NewId add(Name name);

  /// The texts belong to the program or to this object, and stay in place when it is moved.
  const IdVector<NewId, Name> &all() const { return names_; }

private:
  void add_spellings(NameId id, SuffixPolicy policy, bool unique_suffixes);
  void add_all_spellings(const Program &program, bool unique_suffixes);
  void find_by_source_file(const GcovSymbols &old_symbols);
  void ignore_source_files(const GcovSymbols &symbols);
  void add_aliases(const Program &program);
  void add_short(Name name, NewId id);

  const NameTable *program_names_;
  /// The program's names under their own numbers, then those of `added_`.
  IdVector<NewId, Name> names_;
  std::vector<NewId> by_program_id_;
  NameTable added_;
  NameTable aliases_;
  NameTable short_names_;
  std::vector<NewId> by_short_name_;
  const GcovSymbols *gcov_symbols_ = nullptr;
  /// The names of the profile that the program spells differently for the same source file.
  std::map<std::string, NewId, std::less<>> by_source_file_;
};

} // namespace sprof::matcher
