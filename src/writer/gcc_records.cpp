#include "writer/gcc_records.h"

#include "names/pass_suffixes.h"
#include "profile/access.h"
#include "profile/draft.h"
#include "profile/gcov_symbols.h"
#include "sprof/printable.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace sprof {
namespace {

/// Tells which name GCC finds a record by.
class GccLookup {
public:
  explicit GccLookup(const Plan &plan)
      : traits_(plan.source.traits()), has_files_(plan.is_gcov_3()) {
    if (!has_files_)
      return;
    for (const Plan::Entry &function : plan.functions) {
      Name name = plan.names[function.key];
      if (const GcovSymbol *known = find_gcov_symbol(traits_, name); !known || known->file.empty())
        without_file_.insert(name.text());
    }
  }

  std::string_view name_of(Name name) const {
    if (!has_files_)
      return canonical_name(name.text(), SuffixPolicy::All, /*keep_unique_suffix=*/false);
    const GcovSymbol *known = find_gcov_symbol(traits_, name);
    if (known && without_file_.contains(known->symbol))
      return known->symbol;
    return name.text();
  }

  const char *conflict() const {
    return has_files_ ? "records of one name both with and without a source file"
                      : "records whose names differ only after a dot";
  }

private:
  const Traits &traits_;
  bool has_files_;
  std::unordered_set<std::string_view> without_file_;
};

} // namespace

Result<std::optional<Profile>> join_records_for_gcc(const Plan &plan, WriteReport &report) {
  const Source &source = plan.source;
  GccLookup lookup(plan);
  std::unordered_map<std::string_view, uint32_t> records;
  for (const Plan::Entry &function : plan.functions)
    records[lookup.name_of(plan.names[function.key])]++;
  if (records.size() == plan.functions.size())
    return std::optional<Profile>();

  auto is_shared = [&](Name name) {
    auto found = records.find(lookup.name_of(name));
    return found != records.end() && found->second > 1;
  };
  auto joined_name = [&](Name name) { return is_shared(name) ? Name(lookup.name_of(name)) : name; };
  auto is_summed = [&](const Plan::Entry &function) { return is_shared(plan.names[function.key]); };
  Name example = plan.names[std::ranges::find_if(plan.functions, is_summed)->key];
  report.losses.push_back("gcov " + std::to_string(plan.gcov_version()) + " cannot hold " +
                          lookup.conflict() + "; " +
                          std::to_string(std::ranges::count_if(plan.functions, is_summed)) +
                          " are summed under the names that GCC looks up, such as " +
                          printable(lookup.name_of(example)));

  Profile joined(source.traits());
  if (source.traits().gcov_symbols) {
    GcovSymbols carried;
    for (const auto &[name, symbol] : *source.traits().gcov_symbols)
      carry_gcov_symbol(symbol, name, joined_name(name), carried);
    joined.traits().gcov_symbols = as_trait(std::move(carried));
  }
  NameMapper rename = [&](NameId id) {
    return joined.names().intern(joined_name(source.names()[id]));
  };
  FunctionBuilder builder;
  SPROF_CHECK(for_each_function(source, 1, [&](Function function) {
    builder.start_copy(function, rename);
    if (Name name = source.names()[function.name()]; is_shared(name) && is_piece(name.text()))
      draft_of(builder).head = 0;
    joined.add(builder.finish());
  }));
  return std::optional(std::move(joined));
}

} // namespace sprof
