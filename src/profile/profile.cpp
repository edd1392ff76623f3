#include "sprof/profile.h"

#include "names/name_list.h"
#include "profile/access.h"
#include "profile/descriptions.h"
#include "profile/keys.h"
#include "profile/name_importer.h"
#include "profile/versions.h"
#include "support/containers/id_table.h"
#include "support/containers/pages.h"

#include <atomic>
#include <iterator>
#include <map>
#include <mutex>
#include <utility>

namespace sprof {

struct Profile::Impl {
  Traits traits;
  NameTable names;
  std::vector<Function> functions;
  /// The memory of `functions`. Functions that a sum has replaced stay, for their views' sake.
  std::vector<OwnedFunction> blocks;
  IdTable by_key;
  /// By index, all the versions of each function that has several at any depth.
  std::map<uint32_t, std::vector<OwnedFunction>> versions;
  /// By index, what was added to a key that was here already. Summing copies the function, so it
  /// waits until somebody reads; a reader holds `waiting_mutex` as long as `has_waiting` is set.
  std::map<uint32_t, std::vector<OwnedFunction>> waiting;
  std::atomic<bool> has_waiting = false;
  std::mutex waiting_mutex;
  /// Worked out from `versions` when it is asked for.
  std::optional<std::vector<ChecksumClash>> clashes;
  std::mutex clashes_mutex;
  std::map<BodyKey, std::string> descriptions;
  NameTable symbols;
  std::optional<Summary> summary;
  bool summary_is_of_whole = false;
  std::vector<NameId> kept_names;
  VersionedBuilder builder;
  Profile pinned{this};

  auto key_equals(NameId name, std::span<const Frame> callers) const {
    return
        [this, name, callers](uint32_t index) { return has_key(functions[index], name, callers); };
  }

  /// The index of the function's key. For a new key that is functions.size(), and the caller must
  /// append the function.
  uint32_t claim_index(Function function) {
    return by_key.insert(hash_key(function.name(), function.callers()),
                         static_cast<uint32_t>(functions.size()),
                         key_equals(function.name(), function.callers()));
  }

  /// Makes a function of `sums`, the result of step 1 for its key.
  void settle(uint32_t index, std::vector<OwnedFunction> sums) {
    clashes.reset();
    if (needs_choice(sums)) {
      functions[index] = *blocks.emplace_back(choose_heaviest(sums, names, builder));
      versions[index] = std::move(sums);
    } else {
      functions[index] = *blocks.emplace_back(std::move(sums[0]));
      versions.erase(index);
    }
  }

  /// Takes the functions out of `added`, and returns the index of the last one's key.
  uint32_t adopt(std::span<OwnedFunction> added) {
    if (!summary_is_of_whole)
      summary.reset();
    const size_t old_function_count = functions.size();
    const size_t old_block_count = blocks.size();

    // By index, the new functions that need a sum or a choice, each with its parts after the first.
    std::map<uint32_t, std::vector<OwnedFunction>> unsettled;
    uint32_t index = 0;
    for (OwnedFunction &block : added) {
      index = claim_index(*block);
      if (index < functions.size()) {
        (index < old_function_count ? waiting : unsettled)[index].push_back(std::move(block));
        continue;
      }
      functions.push_back(*blocks.emplace_back(std::move(block)));
      if (has_inlinee_versions(functions.back()))
        unsettled.try_emplace(index);
    }
    has_waiting = !waiting.empty();

    for (auto &[at, parts] : unsettled) {
      // Nobody has a view of a function that came in this call, so its block can be given up.
      parts.push_back(std::move(blocks[old_block_count + (at - old_function_count)]));
      settle(at, sum_versions_apart(std::move(parts), builder));
    }
    return index;
  }

  /// This, with nothing waiting. Whatever reads counts or versions goes through here.
  Impl &summed() {
    if (has_waiting) [[unlikely]]
      add_waiting();
    return *this;
  }

  void add_waiting() {
    std::scoped_lock lock(waiting_mutex);
    for (auto &[at, parts] : std::exchange(waiting, {})) {
      if (auto earlier = versions.find(at); earlier != versions.end())
        std::ranges::move(earlier->second, std::back_inserter(parts));
      else
        parts.emplace_back(functions[at]);
      settle(at, sum_versions_apart(std::move(parts), builder));
    }
    has_waiting = false;
  }
};

Profile::Profile(const Traits &traits) : Profile(traits, NameTable()) {}

Profile::Profile(const Traits &traits, NameTable names)
    : owned_(std::make_unique<Impl>()), impl_(owned_.get()) {
  impl_->traits = traits;
  impl_->names = std::move(names);
}

Profile::Profile(Impl *impl) : impl_(impl) {}
Profile::Profile(Profile &&) noexcept = default;
Profile &Profile::operator=(Profile &&) noexcept = default;
Profile::~Profile() = default;

Result<Profile> Profile::like(const Source &source) {
  Profile profile(source.traits());
  SPROF_TRY(std::vector<Name> symbols, source.symbols());
  for (Name symbol : symbols)
    profile.add_symbol(symbol);
  return profile;
}

Result<void> copy_all_versions(const Source &source, Profile &profile,
                               std::vector<OwnedFunction> &copies) {
  std::vector<NameId> ids = profile.names().intern_all(source.names());
  NameMapper rename = [&](NameId id) { return ids[index_of(id)]; };
  VersionedBuilder builder;
  SPROF_CHECK(for_each_version(source, 1, [&](Function version, FunctionIndex, unsigned) {
    builder.start_copy(version, rename);
    copies.emplace_back(builder.finish());
    return Result<void>();
  }));
  return copy_descriptions(source, rename, profile, 1);
}

Result<Profile> Profile::copy_of(const Source &source) {
  SPROF_CHECK(source.prepare(1));
  SPROF_TRY(Profile profile, like(source));
  std::vector<OwnedFunction> copies;
  SPROF_CHECK(copy_all_versions(source, profile, copies));
  adopt_functions(profile, std::move(copies));
  for (NameId id : source.kept_names())
    profile.keep_name(source.names()[id]);
  profile.impl_->summary = source.stored_summary();
  profile.impl_->summary_is_of_whole = source.has_summary_of_whole();
  return profile;
}

const Source &Profile::pinned() const { return impl_->pinned; }
const Traits &Profile::traits() const { return impl_->traits; }
Traits &Profile::traits() { return impl_->traits; }
const NameTable &Profile::names() const { return impl_->names; }
NameTable &Profile::names() { return impl_->names; }
uint32_t Profile::function_count() const { return static_cast<uint32_t>(impl_->functions.size()); }

FunctionIndex Profile::add(Function function) {
  OwnedFunction block(function);
  return FunctionIndex{impl_->adopt({&block, 1})};
}

FunctionIndex Profile::add(Function function, const Names &names) {
  NameImporter importer(names, impl_->names);
  impl_->builder.start_copy(function, std::ref(importer));
  return add(impl_->builder.finish());
}

Result<FunctionIndex> Profile::add_from(const Source &source, Function version) {
  if (source.has_descriptions()) {
    BodySet bodies;
    bodies.add(version);
    SPROF_TRY(std::vector<DescribedBody> described, find_descriptions(source, bodies.keys()));
    add_descriptions(*this, std::move(described),
                     [&](NameId id) { return impl_->names.intern(source.names()[id]); });
  }
  return add(version, source.names());
}

std::span<const ChecksumClash> Profile::clashes() const {
  std::scoped_lock lock(impl_->summed().clashes_mutex);
  if (impl_->clashes)
    return *impl_->clashes;
  std::vector<ChecksumClash> found;
  VersionedBuilder builder;
  for (const auto &[index, versions] : impl_->versions)
    choose_heaviest(versions, impl_->names, builder, &found);
  return impl_->clashes.emplace(std::move(found));
}

void adopt_functions(Profile &profile, std::vector<OwnedFunction> functions) {
  auto &impl = detail::Access::impl(profile);
  impl.by_key.reserve(impl.functions.size() + functions.size());
  impl.adopt(functions);
}

void drop_faded_versions(Profile &profile) {
  auto &impl = detail::Access::impl(profile).summed();
  for (const auto &[index, versions] : std::exchange(impl.versions, {}))
    impl.settle(index, without_faded(versions, impl.builder));
}

void keep_what_compilers_see(Profile &profile) {
  auto &impl = detail::Access::impl(profile).summed();
  impl.versions.clear();
  impl.clashes.reset();
  impl.descriptions.clear();
  if (impl.traits.probe_based)
    return;
  for (Function &function : impl.functions)
    if (has_checksums(function))
      function = *impl.blocks.emplace_back(without_checksums(function, impl.builder));
}

void add_descriptions(Profile &profile, std::vector<DescribedBody> described,
                      const NameMapper &rename) {
  auto &impl = detail::Access::impl(profile);
  for (DescribedBody &body : described) {
    std::string &kept = impl.descriptions[{rename(body.key.name), body.key.checksum}];
    if (kept.empty() || body.description < kept)
      kept = std::move(body.description);
  }
}

Function Profile::operator[](FunctionIndex index) const {
  return impl_->summed().functions[index_of(index)];
}

std::span<const Function> Profile::functions() const { return impl_->summed().functions; }

std::optional<FunctionIndex> Profile::find(NameId name, std::span<const Frame> callers) const {
  // A key needs no sum, so a loop that finds and adds in turn stays linear.
  std::unique_lock lock(impl_->waiting_mutex, std::defer_lock);
  if (impl_->has_waiting)
    lock.lock();
  auto index = impl_->by_key.find(hash_key(name, callers), impl_->key_equals(name, callers));
  return index ? std::optional(FunctionIndex{*index}) : std::nullopt;
}

std::optional<FunctionIndex> Profile::find(Name name) const {
  std::optional<NameId> id = impl_->names.find(name);
  return id ? find(*id) : std::nullopt;
}

Result<Function> Profile::read(FunctionIndex index, FunctionBuilder & /*scratch*/) const {
  return (*this)[index];
}

void Profile::will_read(std::span<const FunctionIndex> indexes) const {
  // Enough for the header and the first nodes; the processor fetches the rest as it is read.
  constexpr size_t kPrefetchedBytes = 256;
  for (FunctionIndex index : indexes)
    prefetch_bytes(&data_of((*this)[index]), kPrefetchedBytes);
}

bool Profile::has_versions() const { return !impl_->summed().versions.empty(); }

Result<void> Profile::read_versions(FunctionIndex index, FunctionBuilder & /*scratch*/,
                                    const VersionVisitor &visit) const {
  auto found = impl_->summed().versions.find(index_of(index));
  if (found == impl_->versions.end())
    return visit((*this)[index]);
  for (const OwnedFunction &version : found->second)
    SPROF_CHECK(visit(*version));
  return {};
}

void Profile::set_description(NameId name, uint64_t checksum, std::string description) {
  impl_->descriptions[{name, checksum}] = std::move(description);
}

bool Profile::has_descriptions() const { return !impl_->descriptions.empty(); }

Result<std::string> Profile::description(NameId name, uint64_t checksum) const {
  auto found = impl_->descriptions.find({name, checksum});
  return found == impl_->descriptions.end() ? std::string() : found->second;
}

void Profile::add_symbol(Name name) { impl_->symbols.intern(name); }

Result<std::vector<Name>> Profile::symbols() const {
  std::vector<Name> symbols(impl_->symbols.size());
  for (uint32_t id = 0; id < symbols.size(); id++)
    symbols[id] = impl_->symbols[NameId{id}];
  sort_names(symbols);
  return symbols;
}

void Profile::set_stored_summary(std::optional<Summary> summary) {
  impl_->summary_is_of_whole = summary.has_value();
  impl_->summary = std::move(summary);
}

std::optional<Summary> Profile::stored_summary() const { return impl_->summary; }

bool Profile::has_summary_of_whole() const { return impl_->summary_is_of_whole; }

void Profile::keep_name(Name name) { impl_->kept_names.push_back(impl_->names.intern(name)); }

std::span<const NameId> Profile::kept_names() const { return impl_->kept_names; }

} // namespace sprof
