// A function's key is its name and, in a context-sensitive profile, its callers.
#pragma once

#include "sprof/source.h"
#include "support/containers/id_table.h"
#include "support/hash.h"

#include <algorithm>
#include <compare>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace sprof {

inline uint64_t hash_key(NameId name, std::span<const Frame> callers) {
  uint64_t hash = hash_number(index_of(name));
  for (const Frame &frame : callers)
    hash = hash_combine(hash + index_of(frame.name), frame.location.key());
  return hash;
}

inline bool has_key(Function function, NameId name, std::span<const Frame> callers) {
  return function.name() == name && std::ranges::equal(function.callers(), callers);
}

/// Context order, by name id: frame by frame, the function itself being a frame at (0, 0).
inline std::strong_ordering compare_keys(NameId a_name, std::span<const Frame> a_callers,
                                         NameId b_name, std::span<const Frame> b_callers) {
  auto frame = [](NameId name, std::span<const Frame> callers, size_t depth) {
    return depth < callers.size() ? callers[depth] : Frame{name, {}};
  };
  for (size_t depth = 0; depth <= std::min(a_callers.size(), b_callers.size()); depth++)
    if (auto order = frame(a_name, a_callers, depth) <=> frame(b_name, b_callers, depth);
        order != 0)
      return order;
  return a_callers.size() <=> b_callers.size();
}

inline bool key_less(Function a, Function b) {
  return compare_keys(a.name(), a.callers(), b.name(), b.callers()) < 0;
}

/// Numbers keys in the order that they first come. It borrows their callers.
class KeyTable {
public:
  explicit KeyTable(size_t expected) {
    table_.reserve(expected);
    keys_.reserve(expected);
  }

  size_t size() const { return keys_.size(); }

  uint32_t intern(NameId name, std::span<const Frame> callers) {
    auto next = static_cast<uint32_t>(keys_.size());
    uint32_t id = table_.insert(hash_key(name, callers), next,
                                [&](uint32_t other) { return equals(other, name, callers); });
    if (id == next)
      keys_.emplace_back(name, callers);
    return id;
  }

  std::optional<uint32_t> find(NameId name, std::span<const Frame> callers) const {
    return table_.find(hash_key(name, callers),
                       [&](uint32_t other) { return equals(other, name, callers); });
  }

private:
  bool equals(uint32_t id, NameId name, std::span<const Frame> callers) const {
    return keys_[id].first == name && std::ranges::equal(keys_[id].second, callers);
  }

  IdTable table_;
  std::vector<std::pair<NameId, std::span<const Frame>>> keys_;
};

/// What is needed to choose a function without keeping it.
struct KeyedTotal {
  FunctionIndex index = {};
  NameId name = {};
  std::vector<Frame> callers;
  uint64_t total = 0; ///< Of all its versions.
};

/// One for each function, in index order.
Result<std::vector<KeyedTotal>> list_keys(const Source &source, unsigned threads);

} // namespace sprof
