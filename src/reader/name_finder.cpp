#include "reader/name_finder.h"

#include "profile/name_list.h"
#include "support/hash.h"
#include "support/md5.h"

namespace sprof {
namespace {

constexpr size_t kLookAhead = 16;

uint64_t hash_of(Name name) { return hash_bytes(name.text()); }
uint64_t hash_of(Guid guid) { return hash_number(static_cast<uint64_t>(guid)); }

} // namespace

template <class Key> void NameFinder::Table::build(const std::vector<Key> &keys) {
  std::vector<uint32_t> hashes(keys.size());
  for (size_t item = 0; item < keys.size(); item++) {
    if constexpr (std::is_same_v<Key, Name>)
      prefetch_text(keys[std::min(item + kLookAhead, keys.size() - 1)]);
    hashes[item] = static_cast<uint32_t>(hash_of(keys[item]));
  }
  firsts.reserve(keys.size());
  std::vector<uint32_t> last;
  for (uint32_t item = 0; item < keys.size(); item++) {
    firsts.prefetch(hashes[std::min(item + kLookAhead, keys.size() - 1)]);
    uint32_t first = firsts.insert(hashes[item], item,
                                   [&](uint32_t other) { return keys[other] == keys[item]; });
    if (first != item) {
      next.resize(keys.size());
      last.resize(keys.size());
      next[last[first] != 0 ? last[first] : first] = item;
      last[first] = item;
    }
  }
}

std::vector<Name> NameFinder::all_names() const {
  std::vector<Name> names(count_());
  for (uint32_t item = 0; item < names.size(); item++)
    names[item] = name_of_(item);
  return names;
}

std::pair<std::optional<uint32_t>, const NameFinder::Table *> NameFinder::search(Name name) const {
  if (count_() == 0)
    return {};
  if (name.has_text() && !mixed_ && name_of_(0).has_text()) {
    (void)by_text_.built.run([&] {
      by_text_.build(all_names());
      return Result<void>();
    });
    return {
        by_text_.firsts.find(hash_of(name), [&](uint32_t item) { return name_of_(item) == name; }),
        &by_text_};
  }
  (void)by_guid_.built.run([&] {
    guids_.resize(count_());
    hash_names(all_names(), guids_.data());
    by_guid_.build(guids_);
    return Result<void>();
  });
  Guid guid = name.guid();
  return {by_guid_.firsts.find(hash_of(guid), [&](uint32_t item) { return guids_[item] == guid; }),
          &by_guid_};
}

} // namespace sprof
