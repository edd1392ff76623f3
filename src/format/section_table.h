// The sections of an extended-binary file: their types, names, flags and order.
//
//   extended binary = uleb magic, uleb version, u64 n, n x entry, payloads
//   entry           = u64 type, flags, offset, size
//   compressed      = uleb inflated size, uleb stream size, stream
//
// To add a section, give it a type below and a row of kSectionKinds in section_table.cpp. The
// writer then puts it in its place and compresses it once ExtBinaryWriter calls add_section(), and
// the reader checks its flags and hands out its bytes from BinaryOpener::find().
#pragma once

#include "sprof/section.h"
#include "support/bytes.h"
#include "support/inflation.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace sprof::format {

// Section types.
inline constexpr uint64_t kSummary = 1;
inline constexpr uint64_t kNames = 2;
inline constexpr uint64_t kSymbols = 3;
inline constexpr uint64_t kOffsets = 4;
inline constexpr uint64_t kMetadata = 5;
inline constexpr uint64_t kContexts = 6;
inline constexpr uint64_t kCompositeOffsets = 7;
inline constexpr uint64_t kRecords = 32;
inline constexpr uint64_t kCompositeRecords = 33;
inline constexpr uint64_t kIndex = 0x53505249;        ///< sprof's own, which LLVM skips; "SPRI".
inline constexpr uint64_t kVersions = 0x53505256;     ///< Likewise; "SPRV".
inline constexpr uint64_t kDescriptions = 0x53505244; ///< Likewise; "SPRD".

constexpr uint64_t bit(unsigned number) { return uint64_t{1} << number; }

// Flags of any section.
inline constexpr uint64_t kCompressed = bit(0);
inline constexpr uint64_t kFlat = bit(1);
// Of the summary.
inline constexpr uint64_t kPartial = bit(32);
inline constexpr uint64_t kContextKeys = bit(33);
inline constexpr uint64_t kFlowSensitive = bit(34);
inline constexpr uint64_t kPreInlined = bit(36);
inline constexpr uint64_t kVtables = bit(37);
// Of the name table, and the first also of the symbol list.
inline constexpr uint64_t kMd5 = bit(32);
inline constexpr uint64_t kFixedMd5 = bit(33);
inline constexpr uint64_t kUniqueSuffixes = bit(34);
inline constexpr uint64_t kEytzingerNames = bit(35);
// Of an offset table.
inline constexpr uint64_t kOrdered = bit(32);
inline constexpr uint64_t kEytzingerOffsets = bit(33);
// Of the metadata.
inline constexpr uint64_t kChecksums = bit(32);
inline constexpr uint64_t kAttributes = bit(33);
// Of the versions. LLVM would inflate a section with kCompressed before it skipped it.
inline constexpr uint64_t kCompressedParts = bit(32);

/// Whether sprof reads sections of this type. It skips the others.
bool is_known_section(uint64_t type);
/// The name that LLVM prints, or sprof's for a section of its own.
std::string_view section_name(uint64_t type);
/// The bits that have a meaning in a section of this type.
uint64_t known_flags(uint64_t type);
/// Empty if the bit `flag` has no meaning in a section of this type.
std::string_view flag_name(uint64_t type, uint64_t flag);

/// Whether the section is one of sprof's own, none of which ever has kCompressed.
inline bool is_own_section(uint64_t type) {
  return type == kIndex || type == kVersions || type == kDescriptions;
}
inline bool is_offset_table(uint64_t type) { return type == kOffsets || type == kCompositeOffsets; }
inline bool holds_records(uint64_t type) { return type == kRecords || type == kCompositeRecords; }
inline bool is_composite(uint64_t type) {
  return type == kCompositeOffsets || type == kCompositeRecords;
}

/// A compiler reads the sections in table order, and understands each from those before it. So a
/// section must not follow one of a later step.
enum class ReadingStep : uint8_t { Summary, Names, Contexts, Records, Metadata };

/// Empty if the section may stand anywhere.
std::optional<ReadingStep> reading_step(uint64_t type);

/// Sort keys for the sections that are written: for their entries in the table, and for their
/// payloads in the file. They depend only on the type, which must be known, and on kFlat.
size_t rank_in_table(const Section &section);
size_t rank_in_file(const Section &section, bool split_layout);

inline constexpr size_t kSectionEntryBytes = 32;

inline void put_section_entry(const Section &section, Bytes &out) {
  for (uint64_t field : {section.type, section.flags, section.offset, section.size})
    out.put_u64(field);
}

/// How the limits on inflation count a section of this type.
inline Holds what_section_holds(uint64_t type) {
  return type == kNames || type == kSymbols ? Holds::Names : Holds::Records;
}

} // namespace sprof::format
