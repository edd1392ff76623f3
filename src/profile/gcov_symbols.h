// Keeps apart the functions that gcov 3 tells apart by their source files.
//
//     step in a.c, step in b.c, main in a.c    ->    step.__uniq.81, step.__uniq.27, main
//
// Whether a name needs its suffix is known only when all names are in. So a reader or a merge first
// gives one to every name with a file, and at the end takes it off those that are alone.
#pragma once

#include "sprof/renames.h"
#include "sprof/source.h"

namespace sprof {

class GcovSymbolTable {
public:
  /// Returns the name that stands for `symbol` until finish(). It lasts as long as this table. Of
  /// two timestamps for one function, the earlier is kept.
  std::string_view add(const GcovSymbol &symbol);

  /// Sets the symbols of `traits`, and returns the names that lose their suffix.
  std::vector<NamePair> finish(Traits &traits) const;

private:
  GcovSymbols symbols_;
};

/// Null if gcov says nothing of the name.
const GcovSymbol *find_gcov_symbol(const Traits &traits, Name name);

} // namespace sprof
