#include "writer/gcov_names.h"

#include "profile/gcov_symbols.h"

#include <set>

namespace sprof {

GcovNames::GcovNames(const Plan &plan) : plan_(plan), entries_(1) {
  for (Name name : plan.names)
    entries_.push_back({name.str()});
  if (plan.is_gcov_3())
    add_source_files();
}

void GcovNames::add_source_files() {
  const Traits &traits = plan_.source.traits();
  GcovSymbolTable in_use;
  for (uint32_t number = 1; Name name : plan_.names) {
    if (const GcovSymbol *known = find_gcov_symbol(traits, name)) {
      in_use.add(*known);
      entries_[number] = {known->symbol, known->file};
    }
    number++;
  }

  std::set<std::string_view> shared;
  for (uint32_t rank = 0; rank < plan_.names.size(); rank++) {
    const GcovSymbol *known = find_gcov_symbol(traits, plan_.names[rank]);
    if (!known || known->file.empty() || !in_use.is_in_several_files(known->symbol))
      continue;
    shared.insert(known->symbol);
    private_entries_.emplace(rank + 1, entries_.size());
    entries_.push_back({private_spelling_of(*known), known->file});
  }
  for (std::string_view symbol : shared)
    entries_.push_back({std::string(symbol)});
}

uint32_t GcovNames::of_record(NameId name) const {
  auto found = private_entries_.find(of_callee(name));
  return found == private_entries_.end() ? of_callee(name) : found->second;
}

} // namespace sprof
