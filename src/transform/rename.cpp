// Renaming by a list, which changes names and nothing else. apply_match.cpp also moves locations.
#include "names/name_list.h"
#include "profile/descriptions.h"
#include "profile/gcov_symbols.h"
#include "transform/regroup.h"

namespace sprof {
namespace {

// A renames file spells a bare GUID in decimal.
Name name_in(const Source &source, const std::string &spelling) {
  return source.traits().md5_names ? written_name(spelling) : Name(spelling);
}

// The new name of each old one.
class Renaming {
public:
  Renaming(const Source &source, std::span<const NamePair> renames) {
    for (const NamePair &pair : renames)
      if (index_of(old_names_.intern(name_in(source, pair.old_name))) == new_names_.size())
        new_names_.push_back(name_in(source, pair.new_name));
  }

  Name operator()(Name name) const {
    std::optional<NameId> id = old_names_.find(name);
    return id ? new_names_[index_of(*id)] : name;
  }

private:
  NameTable old_names_;
  std::vector<Name> new_names_;
};

} // namespace

Result<Profile> rename(const Source &source, std::span<const NamePair> renames,
                       const TransformOptions &options) {
  Renaming renaming(source, renames);
  SPROF_CHECK(source.prepare(options.threads));
  SPROF_TRY(std::vector<Name> symbols, source.symbols());
  LooseProfile result{Profile(source.traits())};
  for (Name symbol : symbols)
    result.profile.add_symbol(renaming(symbol));
  for (const NamePair &pair : renames)
    if (has_unique_suffix(pair.new_name))
      result.profile.traits().unique_suffixes = true;

  if (source.traits().gcov_symbols) {
    GcovSymbols carried;
    for (const auto &[name, symbol] : *source.traits().gcov_symbols)
      carry_gcov_symbol(symbol, name, renaming(name), carried);
    result.profile.traits().gcov_symbols = as_trait(std::move(carried));
  }

  NameList renamed;
  for (uint32_t id = 0; id < source.names().size(); id++)
    renamed.add(renaming(source.names()[NameId{id}]));
  std::vector<NameId> new_ids = result.profile.names().intern_all(renamed);
  // Unless two names became one, every id is as it was.
  std::vector<NameId> same_ids(new_ids.size());
  for (uint32_t id = 0; id < same_ids.size(); id++)
    same_ids[id] = NameId{id};
  SPROF_TRY(result.functions, copy_functions(source, same_ids, options.threads));
  NameMapper new_id = [&](NameId id) { return new_ids[index_of(id)]; };
  SPROF_CHECK(copy_descriptions(source, new_id, result.profile, options.threads));
  if (new_ids == same_ids)
    return assemble(std::move(result), options);

  std::vector<std::vector<Frame>> contexts(result.functions.size());
  std::vector<NewKey> new_keys;
  for (size_t i = 0; i < contexts.size(); i++) {
    Function function = *result.functions[i];
    for (const Frame &frame : function.callers())
      contexts[i].push_back({new_id(frame.name), frame.location});
    new_keys.push_back({new_id(function.name()), contexts[i]});
  }
  regroup(result.functions, new_keys, options.threads, new_id);
  return assemble(std::move(result), options);
}

} // namespace sprof
