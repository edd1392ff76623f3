#include "writer/gcc_records.h"

#include "names/pass_suffixes.h"
#include "profile/access.h"
#include "profile/draft.h"

#include <unordered_map>

namespace sprof {
namespace {

std::string_view stem_of(Name name) { return name.text().substr(0, name.text().find('.')); }

/// Entering a piece of a function is no call of it.
bool is_piece(Name name) {
  return original_symbol_of(name.text()).is_piece ||
         name.text().find(".cold") != std::string_view::npos;
}

} // namespace

Result<std::optional<Profile>> join_records_for_gcc(const Plan &plan) {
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
  NameMapper rename = [&](NameId id) {
    Name name = source.names()[id];
    return joined.names().intern(is_shared(name) ? Name(stem_of(name)) : name);
  };
  FunctionBuilder builder;
  SPROF_CHECK(for_each_function(source, 1, [&](Function function) {
    builder.start_copy(function, rename);
    if (Name name = source.names()[function.name()]; is_shared(name) && is_piece(name))
      draft_of(builder).head = 0;
    joined.add(builder.finish());
  }));
  return std::optional(std::move(joined));
}

} // namespace sprof
