// Profiles of the functions f0, f1 and so on, in which the head says where a record came from.
#pragma once

#include <cstdint>
#include <string>

namespace sprof::test {

inline constexpr uint64_t kGoodHead = 1;
inline constexpr uint64_t kBadHead = 2;

inline std::string numbered_functions(unsigned count, uint64_t head) {
  std::string text;
  for (unsigned i = 0; i < count; i++) {
    std::string samples = std::to_string((count - i) * (9 + head));
    text += "f" + std::to_string(i) + ":" + samples + ":" + std::to_string(head);
    text += "\n 1: " + samples + "\n";
  }
  return text;
}

} // namespace sprof::test
