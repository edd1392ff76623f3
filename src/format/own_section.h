// What the versions section and the descriptions section share. Each starts with a header whose
// first field is `layout` and whose last is `header_checksum`. Their structures have no padding,
// and are stored as they lie in memory.
#pragma once

#include "support/io/codec.h"

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace sprof::format {

template <class Stored> std::string_view stored_bytes(const Stored &value) {
  static_assert(std::has_unique_object_representations_v<Stored>);
  return {reinterpret_cast<const char *>(&value), sizeof value};
}

/// The CRC-32 of all the fields before `header_checksum`.
template <class Header> uint32_t header_checksum_of(const Header &header) {
  return checksum32(stored_bytes(header).substr(0, offsetof(Header, header_checksum)));
}

} // namespace sprof::format
