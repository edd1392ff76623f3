// The versions section, which holds every version of the functions that have several.
// docs/formats.md gives its bytes.
//
//   section = header, n x VersionsRow, n x PieceRow, names, entries
//   entry   = uleb n, n x {context, record, metadata}
//
// The structures below have no padding, and are stored as they lie in memory.
#pragma once

#include "format/own_section.h"

#include <cstdint>

namespace sprof::format {

inline constexpr uint32_t kVersionsLayout = 1;

struct VersionsHeader {
  uint32_t layout = kVersionsLayout;
  uint32_t functions = 0; ///< Rows of the directory.
  uint32_t names = 0;
  uint32_t pieces = 0;
  uint64_t stored_name_bytes = 0;
  uint64_t inflated_piece_bytes = 0;
  uint32_t tables_checksum = 0; ///< Of the directory, the pieces and the names, as stored.
  uint32_t header_checksum = 0; ///< Of the fields above.
};

/// A row of the directory. Each entry starts where the one before it ends.
struct VersionsRow {
  uint32_t function = 0; ///< Its row in the index.
  uint32_t entry_checksum = 0;
  uint64_t entry_end = 0;
};

/// A piece of the compressed entries.
struct PieceRow {
  uint64_t offset = 0; ///< Within the stream.
  uint32_t size = 0;
  uint32_t inflated_checksum = 0;
};

} // namespace sprof::format
