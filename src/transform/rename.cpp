#include "sprof/search.h"
#include "transform/regroup.h"

namespace sprof {
namespace {

// A renames file spells a bare GUID in decimal.
Name name_in(const Source &source, const std::string &spelling) {
  std::optional<Guid> guid = parse_guid(spelling);
  return guid && source.traits().md5_names ? Name(*guid) : Name(spelling);
}

// The new name of each old one.
class Renaming {
public:
  static Result<Renaming> create(const Source &source, std::span<const NamePair> renames) {
    Renaming renaming;
    for (const NamePair &pair : renames) {
      Name new_name = name_in(source, pair.new_name);
      uint32_t id = index_of(renaming.old_names_.intern(name_in(source, pair.old_name)));
      if (id == renaming.new_names_.size())
        renaming.new_names_.push_back(new_name);
      else if (renaming.new_names_[id] != new_name)
        return Error{ErrorCode::Unsupported, "'" + pair.old_name + "' has two new names, '" +
                                                 renaming.new_names_[id].str() + "' and '" +
                                                 pair.new_name +
                                                 "'; sprof-match can divide its samples"};
    }
    return renaming;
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
  SPROF_TRY(Renaming renaming, Renaming::create(source, renames));
  SPROF_TRY(Profile loaded, Profile::copy_of(source));
  SPROF_TRY(std::vector<Name> symbols, source.symbols());

  Profile result(loaded.traits(), std::exchange(loaded.names(), NameTable()));
  for (Name symbol : symbols)
    result.add_symbol(renaming(symbol));
  NameTable &names = result.names();
  std::vector<NameId> new_ids(names.size());
  for (uint32_t id = 0; id < new_ids.size(); id++) {
    Name name = names[NameId{id}];
    Name new_name = renaming(name);
    new_ids[id] = new_name == name ? NameId{id} : names.intern(new_name);
    if (new_name.text().find(".__uniq.") != std::string_view::npos)
      result.traits().unique_suffixes = true;
  }
  NameMapper new_id = [&](NameId id) { return new_ids[index_of(id)]; };

  std::vector<std::vector<Frame>> contexts;
  contexts.reserve(loaded.function_count());
  std::vector<Part> parts;
  for (Function function : loaded.functions()) {
    contexts.emplace_back(function.callers().begin(), function.callers().end());
    for (Frame &frame : contexts.back())
      frame.name = new_id(frame.name);
    parts.push_back({function, new_id(function.name()), contexts.back()});
  }
  SPROF_CHECK(add_parts(result, std::move(parts), options, new_id));
  return result;
}

} // namespace sprof
