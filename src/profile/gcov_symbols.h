// Keeps apart the functions that gcov 3 tells apart by their source files.
//
//     step in a.c, step in b.c, main in a.c    ->    step.__uniq.81, step.__uniq.27, main
//
// Whether a name needs its suffix is known only when all names are in. So whoever gathers names
// first gives each that has a file its long name, and at the end shortens those that are alone.
#pragma once

#include "sprof/source.h"

namespace sprof {

/// The symbol, and a `.__uniq.` suffix for its file if it has one. As for GCC, files differ only if
/// the last parts of their paths do.
std::string long_name_of(const GcovSymbol &symbol);

/// How gcov 3 spells the record of a function whose name other files have too. GCC adds up the
/// records of one spelling, whatever their files. Among `f.lto_priv.N`, it picks by file.
std::string private_spelling_of(const GcovSymbol &symbol);
/// Takes that spelling back, and leaves any other as it is.
GcovSymbol symbol_spelt_as(std::string_view spelling, std::string_view file);

class GcovSymbolTable {
public:
  /// Returns the long name, which lasts as long as this table. Of two timestamps for one function,
  /// the earlier is kept.
  std::string_view add(const GcovSymbol &symbol);

  bool empty() const { return symbols_.empty(); }
  const GcovSymbols &by_long_name() const { return symbols_; }
  /// Whether functions of this name were added for more than one file.
  bool is_in_several_files(std::string_view symbol) const;

  /// The plain symbol, for the long name of a function that is alone. Any other name stays.
  Name final_name(Name name) const;
  GcovSymbols by_final_name() const;

private:
  GcovSymbols symbols_;
  std::map<std::string, size_t, std::less<>> files_by_symbol_;
};

/// As Traits::gcov_symbols has them: without the entries that say nothing.
std::shared_ptr<const GcovSymbols> as_trait(GcovSymbols symbols);

/// Null if gcov says nothing of the name.
const GcovSymbol *find_gcov_symbol(const Traits &traits, Name name);

/// Adds to `symbols` what holds of `old` when its samples go from `old_name` to `new_name`. The
/// timestamp follows them. The file stays only with the name, since the function may have moved.
void carry_gcov_symbol(const GcovSymbol &old, Name old_name, Name new_name, GcovSymbols &symbols);

} // namespace sprof
