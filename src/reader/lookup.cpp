#include "sprof/lookup.h"

#include "names/remapping.h"

#include <map>

namespace sprof {

struct Lookup::Impl {
  explicit Impl(const Reader &profile) : reader(profile) {}

  const Reader &reader;
  NameTable old_names;
  std::map<std::string, NameId, std::less<>> renames;
  std::optional<Remapping> remapping;
  /// The profile's names by Remapping::key_of().
  std::multimap<uint64_t, NameId> by_key;

  /// The first answer that `attempt` gives for a name that the profile may know `name` by.
  template <class T, class Attempt>
  Result<std::optional<T>> first(std::string_view name, Attempt attempt) const {
    std::vector<Name> candidates = {name};
    if (auto rename = renames.find(name); rename != renames.end())
      candidates.push_back(old_names[rename->second]);
    if (std::optional<uint64_t> key = remapping ? remapping->key_of(name) : std::nullopt)
      for (auto [entry, end] = by_key.equal_range(*key); entry != end; ++entry)
        candidates.push_back(reader.names()[entry->second]);
    for (Name candidate : candidates)
      if (Result<std::optional<T>> answer = attempt(candidate); !answer || *answer)
        return answer;
    return std::nullopt;
  }
};

Lookup::Lookup(const Reader &reader) : impl_(std::make_unique<Impl>(reader.pinned())) {}
Lookup::Lookup(Lookup &&) noexcept = default;
Lookup &Lookup::operator=(Lookup &&) noexcept = default;
Lookup::~Lookup() = default;

void Lookup::add_rename(std::string_view function_name, Name profile_name) {
  impl_->renames[std::string(function_name)] = impl_->old_names.intern(profile_name);
}

Result<void> Lookup::read_remapping_file(const std::filesystem::path &path) {
  if (impl_->reader.traits().md5_names)
    return Error{ErrorCode::Incompatible,
                 "a remapping file cannot apply to a profile with MD5 names", path.string()};
  SPROF_TRY(Remapping remapping, Remapping::read(path));
  SPROF_CHECK(impl_->reader.prepare(1));
  const Names &names = impl_->reader.visible_names();
  impl_->by_key.clear();
  for (uint32_t id = 0; id < names.size(); id++)
    if (std::optional<uint64_t> key = remapping.key_of(names[NameId{id}].text()))
      impl_->by_key.emplace(*key, NameId{id});
  impl_->remapping = std::move(remapping);
  return {};
}

Result<std::optional<NameId>> Lookup::profile_name(std::string_view name) const {
  return impl_->first<NameId>(name,
                              [&](Name candidate) { return impl_->reader.find_name(candidate); });
}

Result<std::optional<Function>> Lookup::function(std::string_view name) const {
  return impl_->first<Function>(name,
                                [&](Name candidate) { return impl_->reader.load(candidate); });
}

Result<std::optional<Node>> Lookup::inlinee(Node parent, Location site,
                                            std::string_view callee) const {
  return impl_->first<Node>(callee, [&](Name candidate) -> std::optional<Node> {
    for (Node node : parent.inlinees())
      if (node.site() == site && impl_->reader.names()[node.name()] == candidate)
        return node;
    return std::nullopt;
  });
}

} // namespace sprof
