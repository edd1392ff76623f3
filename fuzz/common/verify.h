#pragma once

#include "sprof/result.h"

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace sprof::fuzz {

inline void verify(bool holds, std::string_view property) {
  if (!holds)
    throw std::logic_error("this does not hold: " + std::string(property));
}

inline void verify_equal(const std::string &a, const std::string &b, std::string_view property) {
  if (a != b)
    verify(false, std::string(property) + "\n--- one side\n" + a + "\n--- the other\n" + b);
}

template <class T> T must(Result<T> &&result) {
  if (!result.ok())
    throw std::logic_error("unexpected error: " + result.error().message());
  if constexpr (!std::is_void_v<T>)
    return *std::move(result);
}

inline std::span<const std::byte> bytes_of(std::string_view text) {
  return std::as_bytes(std::span(text));
}

} // namespace sprof::fuzz
