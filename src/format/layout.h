// The numbers and words of the file formats, shared by readers and writers. section_table.h has
// those of the sections.
#pragma once

#include <cstdint>
#include <string_view>

namespace sprof::format {

// "SPROF42" and a byte for the format, as LEB128.
inline constexpr std::string_view kRawMagic = "\xFF\xE5\xD0\xB1\xF4\xC9\x94\xA8\x53";
inline constexpr std::string_view kExtMagic = "\x84\xE4\xD0\xB1\xF4\xC9\x94\xA8\x53";
inline constexpr std::string_view kCompactMagic = "\x82\xE4\xD0\xB1\xF4\xC9\x94\xA8\x53";

/// The version that is written, and the oldest that is read.
inline constexpr uint64_t kVersion = 103;
/// The newest that is read.
inline constexpr uint64_t kCompositeVersion = 105;

/// The largest line of a body entry, a vtable entry or a context frame.
inline constexpr uint32_t kMaxLine = 0xFFFF;

namespace gcov {

inline constexpr std::string_view kMagic = "adcg";
inline constexpr uint32_t kLegacyVersion = 0x3430372A; ///< "*704"
/// The size of a string counts 4-byte words, and later bytes.
inline constexpr uint32_t kVersionWithWordStrings = 1;
inline constexpr uint32_t kDefaultVersion = 2;
/// It also has a summary and timestamps, and is the latest.
inline constexpr uint32_t kVersionWithFiles = 3;
inline constexpr uint32_t kNoFile = 0xFFFFFFFF;
inline constexpr size_t kWordBytes = 4;
inline constexpr uint32_t kSummaryTag = 0xA8000000;
inline constexpr uint32_t kNamesTag = 0xAA000000;
inline constexpr uint32_t kFunctionsTag = 0xAC000000;
inline constexpr uint32_t kModulesTag = 0xAE000000;
inline constexpr uint32_t kWorkingSetTag = 0xAF000000;
inline constexpr uint32_t kCallTargetKind = 7;
/// A position is the line offset above this many bits of discriminator. Both have the same range.
inline constexpr unsigned kDiscriminatorBits = 16;
inline constexpr uint32_t kMaxPositionPart = 0xFFFF;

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
