#pragma once

#include "support/containers/id_table.h"
#include "support/hash.h"

#include <array>
#include <bit>
#include <span>
#include <vector>

namespace sprof::recording {

/// How often each tuple of `Size` numbers was added.
template <size_t Size> class CountTable {
public:
  using Key = std::array<uint64_t, Size>;
  struct Entry {
    Key key;
    uint64_t count;
  };

  void add(const Key &key) {
    // Offsets rarely have more bits than this, so the parts of a key seldom cancel.
    constexpr int kShift = 21;
    uint64_t packed = 0;
    for (uint64_t part : key)
      packed = std::rotl(packed, kShift) ^ part;
    uint32_t id = ids_.insert(hash_number(packed), static_cast<uint32_t>(entries_.size()),
                              [&](uint32_t other) { return is_equal(entries_[other].key, key); });
    if (id == entries_.size())
      entries_.push_back({key, 0});
    entries_[id].count++;
  }

  std::span<const Entry> entries() const { return entries_; }

private:
  /// std::array's == calls memcmp().
  static bool is_equal(const Key &a, const Key &b) {
    uint64_t differences = 0;
    for (size_t i = 0; i < Size; i++)
      differences |= a[i] ^ b[i];
    return differences == 0;
  }

  IdTable ids_;
  std::vector<Entry> entries_;
};

} // namespace sprof::recording
