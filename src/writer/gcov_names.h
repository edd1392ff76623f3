// The name table of a gcov file.
//
// GCC 16 keeps one file for each spelling, the last that the table gives. So a name that several
// files have takes these entries:
//
//     step               a.c     for calls and inlinees, which GCC finds only by the plain symbol
//     step               b.c
//     step.lto_priv.81   a.c     for the records
//     step.lto_priv.27   b.c
//     step               none    unused; else a.c's inlined copies could be added to b.c's record
#pragma once

#include "writer/plan.h"

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sprof {

class GcovNames {
public:
  struct Entry {
    std::string spelling;
    /// Empty if it is not known, or not written.
    std::string_view file = {};
  };

  /// Borrows `plan`.
  explicit GcovNames(const Plan &plan);

  std::span<const Entry> entries() const { return entries_; }
  /// The number of the entry for a call target or an inlinee.
  uint32_t of_callee(NameId name) const { return plan_.rank(name) + 1; }
  uint32_t of_record(NameId name) const;

private:
  void add_source_files();

  const Plan &plan_;
  /// The first is the empty string, which GCC takes for "no function". The plan's names follow.
  std::vector<Entry> entries_;
  /// The entries that only records use, by the number of the plain one.
  std::map<uint32_t, uint32_t> private_entries_;
};

} // namespace sprof
