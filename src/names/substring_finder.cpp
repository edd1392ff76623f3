#include "names/substring_finder.h"

#include "support/bytes.h"
#include "support/hash.h"

#include <utility>

namespace sprof {
namespace {

using Start = uint32_t;
constexpr unsigned kHashBits = 15;
// The C library finds one pattern about this many times faster than the pass for all takes.
constexpr size_t kMaxSeparatePatterns = 4;

size_t hash_start(const char *text) {
  return load<Start>(text) * kGoldenMultiplier >> (64 - kHashBits);
}

} // namespace

SubstringFinder::SubstringFinder(std::vector<std::string_view> patterns)
    : patterns_(std::move(patterns)) {
  std::vector<uint32_t> hashed;
  for (uint32_t i = 0; i < patterns_.size(); i++) {
    bool is_separate =
        patterns_.size() <= kMaxSeparatePatterns || patterns_[i].size() < sizeof(Start);
    (is_separate ? separate_ : hashed).push_back(i);
  }
  if (hashed.empty())
    return;
  start_is_used_.resize(size_t{1} << kHashBits);
  by_start_ = Groups<uint32_t>(start_is_used_.size(), [&](auto &&place) {
    for (uint32_t i : hashed)
      place(hash_start(patterns_[i].data()), i);
  });
  for (uint32_t i : hashed)
    start_is_used_[hash_start(patterns_[i].data())] = 1;
}

void SubstringFinder::find(std::string_view text, std::vector<uint32_t> &found) const {
  for (uint32_t i : separate_)
    if (text.find(patterns_[i]) != std::string_view::npos)
      found.push_back(i);
  if (start_is_used_.empty())
    return;
  const uint8_t *is_used = start_is_used_.data();
  for (; text.size() >= sizeof(Start); text.remove_prefix(1))
    if (size_t hash = hash_start(text.data()); is_used[hash] != 0) [[unlikely]]
      for (uint32_t i : by_start_[hash])
        if (text.starts_with(patterns_[i]))
          found.push_back(i);
}

} // namespace sprof
