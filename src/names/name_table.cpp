#include "names/guids.h"
#include "names/name_list.h"
#include "sprof/names.h"
#include "support/containers/arena.h"
#include "support/containers/id_table.h"
#include "support/containers/large_vector.h"
#include "support/hash.h"

#include <array>
#include <mutex>

namespace sprof {

// Texts are found by text. GUIDs are computed only once somebody asks by GUID, and from then on for
// each new text, since it may belong to an id that has only a GUID so far.
struct NameTable::Impl {
  LargeVector<Name> names;
  Arena texts;
  IdTable by_text;
  bool has_bare_guids = false;

  /// Guards the two members below in find(), which is const but may have to fill them.
  std::mutex guid_mutex;
  std::vector<Guid> guids; ///< By id, for the names that have been hashed so far.
  IdTable by_guid;

  auto text_equals(std::string_view text) const {
    return [this, text](uint32_t id) { return names[id].text() == text; };
  }
  auto guid_equals(Guid guid) const {
    return [this, guid](uint32_t id) { return guids[id] == guid; };
  }
  static uint64_t hash_of(Guid guid) { return hash_number(static_cast<uint64_t>(guid)); }

  void hash_remaining_names() {
    size_t done = guids.size();
    if (done == names.size())
      return;
    guids.resize(names.size());
    hash_names(std::span(names).subspan(done), &guids[done]);
    for (auto id = static_cast<uint32_t>(done); id < guids.size(); id++)
      by_guid.insert(hash_of(guids[id]), id, guid_equals(guids[id]));
  }

  uint32_t intern_guid(Guid guid) {
    hash_remaining_names();
    auto next = static_cast<uint32_t>(names.size());
    uint32_t id = by_guid.insert(hash_of(guid), next, guid_equals(guid));
    if (id == next) {
      names.emplace_back(guid);
      guids.push_back(guid);
      has_bare_guids = true;
    }
    return id;
  }

  uint32_t intern_text(std::string_view text, uint64_t hash) {
    if (std::optional<uint32_t> id = by_text.find(hash, text_equals(text)))
      return *id;
    auto id = static_cast<uint32_t>(names.size());
    // A name that was known only by its GUID keeps its id, and gains the text.
    if (has_bare_guids)
      if (uint32_t same = intern_guid(guid_of(text)); !names[same].has_text())
        id = same;

    names.resize(std::max<size_t>(names.size(), id + 1));
    names[id] = texts.keep(text);
    return by_text.insert(hash, id, [](uint32_t) { return false; });
  }

  NameId intern(Name name, uint64_t text_hash) {
    return NameId{name.has_text() ? intern_text(name.text(), text_hash) : intern_guid(name.guid())};
  }
};

NameTable::NameTable() : impl_(std::make_unique<Impl>()) {}
NameTable::NameTable(NameTable &&) noexcept = default;
NameTable &NameTable::operator=(NameTable &&) noexcept = default;
NameTable::~NameTable() = default;

uint32_t NameTable::size() const { return static_cast<uint32_t>(impl_->names.size()); }

Name NameTable::operator[](NameId id) const { return impl_->names[index_of(id)]; }

NameId NameTable::intern(Name name) { return impl_->intern(name, hash_bytes(name.text())); }

// A look-up misses the cache three times, for the slot, the entry and the text. Names go in
// batches, a step at a time, so that the misses overlap.
std::vector<NameId> NameTable::intern_all(const Names &names) {
  constexpr uint32_t kBatch = 32;
  std::vector<NameId> ids(names.size());
  // However many it shares with them, the table will be at least this large.
  impl_->names.reserve(ids.size());
  if (!ids.empty() && names[NameId{}].has_text())
    impl_->by_text.reserve(ids.size());
  std::array<Name, kBatch> batch;
  std::array<uint64_t, kBatch> hashes = {};
  std::array<const Name *, kBatch> guesses = {};
  for (size_t begin = 0; begin < ids.size(); begin += kBatch) {
    size_t count = std::min<size_t>(kBatch, ids.size() - begin);
    for (size_t i = 0; i < count; i++) {
      batch[i] = names[NameId{static_cast<uint32_t>(begin + i)}];
      hashes[i] = hash_bytes(batch[i].text());
      impl_->by_text.prefetch(hashes[i]);
    }
    // The first entry with the right hash is nearly always the one, so its text is worth fetching.
    for (size_t i = 0; i < count; i++) {
      std::optional<uint32_t> id = impl_->by_text.find(hashes[i], [](uint32_t) { return true; });
      guesses[i] = id ? &impl_->names[*id] : &batch[i];
      __builtin_prefetch(guesses[i]);
    }
    for (size_t i = 0; i < count; i++)
      prefetch_text(*guesses[i]);
    for (size_t i = 0; i < count; i++)
      ids[begin + i] = impl_->intern(batch[i], hashes[i]);
  }
  return ids;
}

std::optional<NameId> NameTable::find(Name name) const {
  if (name.has_text()) {
    if (auto id = impl_->by_text.find(hash_bytes(name.text()), impl_->text_equals(name.text())))
      return NameId{*id};
    if (!impl_->has_bare_guids)
      return std::nullopt;
  }
  Guid guid = name.guid();
  std::scoped_lock lock(impl_->guid_mutex);
  impl_->hash_remaining_names();
  std::optional<uint32_t> id = impl_->by_guid.find(Impl::hash_of(guid), impl_->guid_equals(guid));
  return id && impl_->names[*id] == name ? std::optional(NameId{*id}) : std::nullopt;
}

} // namespace sprof
