#pragma once

#include "format/own_section.h"
#include "reader/section_bytes.h"

#include <string>

namespace sprof {

/// The header of one of the sections that format/own_section.h describes. `is_only` says that the
/// file has no other section of this type.
template <class Header>
Result<Header> read_own_header(const SectionBytes &section, uint64_t unknown_flags, bool is_only) {
  if (!is_only)
    return section.error(ErrorCode::Malformed, 0, "expected only one section of this type");
  if (unknown_flags != 0)
    return section.error(ErrorCode::Unsupported, 0, "has a flag that sprof does not know");
  constexpr uint32_t kKnownLayout = Header().layout;
  std::string_view stored = section.stored();
  uint32_t layout = stored.size() < sizeof(uint32_t) ? 0 : load<uint32_t>(stored.data());
  if (layout > kKnownLayout)
    return section.error(ErrorCode::Unsupported, 0,
                         "has layout " + std::to_string(layout) + ", which needs a later sprof");
  if (layout == kKnownLayout && stored.size() >= sizeof(Header)) {
    auto header = load<Header>(stored.data());
    if (header.header_checksum == format::header_checksum_of(header))
      return header;
  }
  return section.error(ErrorCode::Malformed, 0, "expected a header that matches its checksum");
}

} // namespace sprof
