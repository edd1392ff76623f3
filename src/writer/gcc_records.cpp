#include "writer/gcc_records.h"

#include "names/pass_suffixes.h"
#include "profile/access.h"
#include "profile/draft.h"
#include "sprof/printable.h"

#include <algorithm>
#include <unordered_map>

namespace sprof {
namespace {

std::string_view stem_of(Name name) {
  return canonical_name(name.text(), SuffixPolicy::All, /*keep_unique_suffix=*/false);
}

} // namespace

Result<std::optional<Profile>> join_records_for_gcc(const Plan &plan, WriteReport &report) {
  const Source &source = plan.source;
  std::unordered_map<std::string_view, uint32_t> records;
  for (const Plan::Entry &function : plan.functions)
    records[stem_of(plan.names[function.key])]++;
  if (records.size() == plan.functions.size())
    return std::optional<Profile>();

  Profile joined(source.traits());
  auto is_shared = [&](Name name) {
    auto found = records.find(stem_of(name));
    return found != records.end() && found->second > 1;
  };
  auto is_summed = [&](const Plan::Entry &function) { return is_shared(plan.names[function.key]); };
  Name example = plan.names[std::ranges::find_if(plan.functions, is_summed)->key];
  report.losses.push_back("gcov " + std::to_string(plan.gcov_version()) +
                          " cannot hold records whose names differ only after a dot; " +
                          std::to_string(std::ranges::count_if(plan.functions, is_summed)) +
                          " are summed under the names that GCC looks up, such as " +
                          printable(stem_of(example)));

  NameMapper rename = [&](NameId id) {
    Name name = source.names()[id];
    return joined.names().intern(is_shared(name) ? Name(stem_of(name)) : name);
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
