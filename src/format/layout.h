// The numbers and words of the file formats, shared by readers and writers.
//
//   extended binary = uleb magic, uleb version, u64 n, n x entry, payloads
//   entry           = u64 type, flags, offset, size
//   compressed      = uleb inflated size, uleb stream size, stream
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sprof::format {

// "SPROF42" and a byte for the format, as LEB128.
inline constexpr std::string_view kRawMagic = "\xFF\xE5\xD0\xB1\xF4\xC9\x94\xA8\x53";
inline constexpr std::string_view kExtMagic = "\x84\xE4\xD0\xB1\xF4\xC9\x94\xA8\x53";
inline constexpr std::string_view kCompactMagic = "\x82\xE4\xD0\xB1\xF4\xC9\x94\xA8\x53";

inline constexpr uint64_t kVersion = 103;
inline constexpr uint64_t kCompositeVersion = 105;
inline constexpr size_t kSectionEntryBytes = 32;

/// The largest line of a body entry, a vtable entry or a context frame.
inline constexpr uint32_t kMaxLine = 0xFFFF;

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
inline constexpr uint64_t kIndex = 0x53505249; ///< sprof's own; "SPRI".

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

/// Whether `type` is one that LLVM defines.
bool is_llvm_section(uint64_t type);
/// The bits that have a meaning in a section of this type.
uint64_t known_flags(uint64_t type);

namespace gcov {

inline constexpr std::string_view kMagic = "adcg";
inline constexpr uint32_t kLegacyVersion = 0x3430372A; ///< "*704"
inline constexpr uint32_t kSummaryTag = 0xA8000000;
inline constexpr uint32_t kNamesTag = 0xAA000000;
inline constexpr uint32_t kFunctionsTag = 0xAC000000;
inline constexpr uint32_t kModulesTag = 0xAE000000;
inline constexpr uint32_t kWorkingSetTag = 0xAF000000;
inline constexpr uint32_t kCallTargetKind = 7;

} // namespace gcov

/// A text profile may open with a comment such as "# sprof: guids", which LLVM ignores.
namespace text {

inline constexpr std::string_view kDirective = "# sprof:";
/// A name that is all digits is a GUID.
inline constexpr std::string_view kGuids = "guids";
/// `\xNN` in a name is that byte.
inline constexpr std::string_view kEscapes = "escapes";
/// The names that were hashed kept their `.__uniq.` suffix.
inline constexpr std::string_view kUniqueSuffixes = "unique-suffixes";
/// Without the directive, a first function whose name is a number this large is taken as a GUID.
inline constexpr uint64_t kSmallestEvidentGuid = uint64_t{1} << 32;

} // namespace text
} // namespace sprof::format
