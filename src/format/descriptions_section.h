// The descriptions section, which says what code the counts were recorded from. docs/formats.md
// gives its bytes.
//
//   section = header, n x DescriptionsPiece, the pieces as deflate blocks, padding
//   piece   = steps between names, sizes and flags, checksums, descriptions
//
// A description is often only a few dozen bytes, so a directory row for each would double the
// section. Entries are sorted by name instead, and a reader searches the pieces by their first.
#pragma once

#include "format/own_section.h"

#include <cstdint>

namespace sprof::format {

inline constexpr uint32_t kDescriptionsLayout = 1;

struct DescriptionsHeader {
  uint32_t layout = kDescriptionsLayout;
  uint32_t pieces = 0;
  uint32_t table_checksum = 0;  ///< Of the rows of the pieces.
  uint32_t header_checksum = 0; ///< Of the fields above.
};

/// A row of the table. Each piece starts where the one before it ends, and all the entries of a
/// name are in one piece.
struct DescriptionsPiece {
  uint32_t first_name = 0;
  uint32_t entries = 0;
  uint32_t stored_size = 0;
  uint32_t inflated_size = 0;
  uint32_t inflated_checksum = 0;
};

/// An entry stores its description's size shifted left by one, with this in the low bit if the
/// description is that of all the nodes of its name.
inline constexpr uint64_t kSoleDescription = 1;

} // namespace sprof::format
