// The index section, which lets a reader find anything by reading a few pages. docs/formats.md
// gives its bytes.
#pragma once

#include "format/packed_table.h"
#include "sprof/names.h"
#include "sprof/section.h"
#include "support/stable_hash.h"

#include <cstdint>
#include <span>
#include <vector>

namespace sprof::format {

/// Version 2 adds the map of base identifiers, and may have a row for each group of contexts in
/// place of one for each function.
inline constexpr uint32_t kFirstIndexVersion = 1;
inline constexpr uint32_t kLatestIndexVersion = 2;
inline constexpr uint32_t kContextsPerGroup = 16;
/// The index has the offset of the first name in each group of this many.
inline constexpr uint32_t kNamesPerStart = 8;

/// In file order. A map is a table of buckets and then one of entries.
enum IndexTable : uint8_t {
  kFunctionTable, ///< A RecordPlace for each function, or a GroupPlace for each group.
  /// GUID of a function's own name -> its row; or id of a name -> the groups that have a function
  /// of that name.
  kFunctionBuckets,
  kFunctionEntries,
  kNameStarts,  ///< Offsets in the name table; see kNamesPerStart.
  kNameBuckets, ///< GUID of a name -> its id. It has the functions' own names only with groups.
  kNameEntries,
  kSymbolBuckets, ///< GUID of a symbol -> its offset in the symbol list.
  kSymbolEntries,
  kSectionTable, ///< A SectionRow for each other section.
  kPieceTable,   ///< A Piece for each piece of each compressed section.
  kBaseBuckets,  ///< base_key() of a base identifier -> the ids of the functions' names that have
                 ///< it.
  kBaseEntries,
  kIndexTableCount,
};

/// The table of a map's entries, given that of its buckets.
constexpr IndexTable entries_of(IndexTable buckets) { return static_cast<IndexTable>(buckets + 1); }

constexpr size_t index_table_count(uint32_t version) {
  return version == kFirstIndexVersion ? kBaseBuckets : kIndexTableCount;
}

/// The version, the file checksum, a count and, from version 2, the functions per row; each table's
/// rows and widths; a CRC-32.
constexpr size_t index_header_bytes(uint32_t version) {
  size_t words = version == kFirstIndexVersion ? 4 : 5;
  return words * sizeof(uint32_t) + index_table_count(version) * (sizeof(uint32_t) + kMaxColumns);
}

/// The lowest version that serves a profile well. Below the bound, reading the names of all
/// functions takes less time than starting a process.
constexpr uint32_t index_version_for(bool contexts, bool md5_names, size_t functions) {
  constexpr size_t kMostFunctionsToScan = 8192;
  return contexts || (!md5_names && functions > kMostFunctionsToScan) ? kLatestIndexVersion
                                                                      : kFirstIndexVersion;
}

/// Bytes of a section, after inflating.
struct Range {
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// Where the parts of one function lie. What it does not have is 0.
struct RecordPlace {
  uint32_t name = 0;
  uint32_t context_id = 0; ///< Not stored: in an indexed file it is the number of the row.
  uint32_t section = 0;    ///< The record's, as a position in the section table.
  Range record = {};
  Range metadata = {};
  Range context = {};

  static constexpr size_t kColumns = 8;
  Row to_row() const;
  static RecordPlace from_row(const Row &row);
};

/// Where the parts of a group of contexts lie.
struct GroupPlace {
  Range offsets; ///< Its entries of the offset table.
  Range records;
  Range metadata;
  Range contexts;

  static constexpr size_t kColumns = 8;
  Row to_row() const;
  static GroupPlace from_row(const Row &row);
};

inline uint64_t group_count_for(uint64_t contexts) {
  return (contexts + kContextsPerGroup - 1) / kContextsPerGroup;
}

/// Whether groups can describe these contexts: their records and metadata are in their order,
/// and the numbers of the offset table, which has this size, are not padded.
bool can_group(std::span<const RecordPlace> contexts, uint64_t offset_table_bytes);

/// A part of a compressed stream that can be inflated alone.
struct Piece {
  Range stored; ///< Within the stream.
  uint32_t inflated_checksum = 0;

  static constexpr size_t kColumns = 3;
  Row to_row() const { return {stored.offset, stored.size, inflated_checksum}; }
  static Piece from_row(const Row &row) {
    return {{row[0], row[1]}, static_cast<uint32_t>(row[2])};
  }
};

/// A row of kSectionTable.
struct SectionRow {
  uint64_t first_piece = 0; ///< A row of kPieceTable.
  uint64_t inflated_piece_bytes = 0;

  static constexpr size_t kColumns = 2;
  Row to_row() const { return {first_piece, inflated_piece_bytes}; }
  static SectionRow from_row(const Row &row) { return {row[0], row[1]}; }
};

struct SectionPieces {
  uint64_t inflated_piece_bytes = 0; ///< Of all but the last. 0 if the section is not in pieces.
  std::vector<Piece> pieces;
};

/// All that an index is made from. It has one encoding, so rebuilding an index verifies it.
struct IndexContents {
  uint32_t version = kFirstIndexVersion;
  bool has_groups = false;
  uint32_t file_checksum = 0; ///< See file_checksum().
  /// How many functions are not in a flat section. They come first.
  uint32_t nested_functions = 0;
  std::vector<RecordPlace> functions;
  /// By id. Needed from version 2, unless names are GUIDs.
  std::function<Name(uint32_t)> name_at;
  std::vector<Guid> name_guids;
  /// Of every kNamesPerStart-th name, if names are strings.
  std::vector<uint64_t> name_starts;
  std::vector<Guid> symbol_guids;
  std::vector<uint64_t> symbol_offsets;
  std::vector<SectionPieces> sections;
};

Bytes encode_index(const IndexContents &contents);

/// A CRC-32 of the other sections' table entries and of the summary as stored. The index holds it,
/// so that a reader notices an index that was made for other contents.
uint32_t file_checksum(std::span<const Section> sections, std::string_view stored_summary);

inline constexpr uint64_t kEntriesPerBucket = 4;

inline uint64_t bucket_count_for(uint64_t entries) { return entries / kEntriesPerBucket + 1; }

/// Scales the GUID's high half to the number of buckets, which needs no division.
inline uint64_t bucket_of(Guid guid, uint64_t bucket_count) {
  return (static_cast<uint64_t>(guid) >> 32) * bucket_count >> 32;
}

/// Stands in for a GUID in the map of base identifiers.
inline Guid base_key(std::string_view identifier) { return Guid{stable_hash(identifier)}; }

inline constexpr unsigned kFunctionFingerprintBits = 12;
inline constexpr unsigned kNameFingerprintBits = 8;

/// The GUID's low bits. They are stored beside each value, so that few misses have to look at a
/// name.
inline uint64_t fingerprint_of(Guid guid, IndexTable buckets) {
  unsigned bits = buckets == kFunctionBuckets || buckets == kBaseBuckets ? kFunctionFingerprintBits
                                                                         : kNameFingerprintBits;
  return static_cast<uint64_t>(guid) & ((uint64_t{1} << bits) - 1);
}

} // namespace sprof::format
