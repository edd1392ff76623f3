#include "format/section_table.h"

#include <algorithm>
#include <cassert>
#include <span>

namespace sprof::format {
namespace {

struct NamedFlag {
  uint64_t flag;
  std::string_view name;
};
using FlagList = std::span<const NamedFlag>;

constexpr NamedFlag kCommonFlags[] = {{kCompressed, "compressed"}, {kFlat, "flat"}};
constexpr NamedFlag kSummaryFlags[] = {{kPartial, "partial"},
                                       {kContextKeys, "context"},
                                       {kFlowSensitive, "fs-discriminator"},
                                       {kPreInlined, "preInlined"},
                                       {kVtables, "vtables"}};
constexpr NamedFlag kNameFlags[] = {{kMd5, "md5"},
                                    {kFixedMd5, "fixlenmd5"},
                                    {kUniqueSuffixes, "uniq"},
                                    {kEytzingerNames, "eytzinger"}};
constexpr NamedFlag kSymbolFlags[] = {{kMd5, "md5"}};
constexpr NamedFlag kOffsetFlags[] = {{kOrdered, "ordered"}, {kEytzingerOffsets, "eytzinger"}};
constexpr NamedFlag kMetadataFlags[] = {{kChecksums, "probe"}, {kAttributes, "attr"}};
constexpr NamedFlag kVersionsFlags[] = {{kCompressedParts, "compressed-parts"}};

struct SectionKind {
  uint64_t type;
  std::string_view name;
  FlagList flags; ///< Besides kCommonFlags.
  std::optional<ReadingStep> step;
};

constexpr SectionKind kSectionKinds[] = {
    {kSummary, "ProfileSummarySection", kSummaryFlags, ReadingStep::Summary},
    {kNames, "NameTableSection", kNameFlags, ReadingStep::Names},
    {kSymbols, "ProfileSymbolListSection", kSymbolFlags, {}},
    {kOffsets, "FuncOffsetTableSection", kOffsetFlags, ReadingStep::Records},
    {kMetadata, "FunctionMetadata", kMetadataFlags, ReadingStep::Metadata},
    {kContexts, "CSNameTableSection", {}, ReadingStep::Contexts},
    {kCompositeOffsets, "CompositeFuncOffsetTableSection", kOffsetFlags, ReadingStep::Records},
    {kRecords, "LBRProfileSection", {}, ReadingStep::Records},
    {kCompositeRecords, "CompositeProfileSection", {}, ReadingStep::Records},
    // sprof's own. They are written after LLVM's, in this order, in both the table and the file.
    // The index describes all the others, so it stays last.
    {kDescriptions, "SprofDescriptionsSection", {}, {}},
    {kVersions, "SprofVersionsSection", kVersionsFlags, {}},
    {kIndex, "SprofIndexSection", {}, {}},
};

/// One of LLVM's sections. The split layout has two offset tables and two record sections, of which
/// the flat ones are for the functions without inlinees.
struct Slot {
  uint64_t type;
  bool flat = false;

  friend bool operator==(Slot, Slot) = default;
};

constexpr Slot kFlatOffsets = {kOffsets, true};
constexpr Slot kFlatRecords = {kRecords, true};

// The orders in which LLVM writes its sections. A file leaves out those that its layout lacks.
// clang-format off
constexpr Slot kTableOrder[] = {
    {kSummary}, {kNames}, {kContexts}, {kOffsets}, {kRecords}, kFlatOffsets, kFlatRecords,
    {kSymbols}, {kMetadata}};
constexpr Slot kDefaultFileOrder[] = {
    {kSummary}, {kNames}, {kContexts}, {kRecords}, {kSymbols}, {kOffsets}, {kMetadata}};
constexpr Slot kSplitFileOrder[] = {
    {kSummary}, {kNames}, {kRecords}, {kOffsets}, kFlatRecords, kFlatOffsets, {kSymbols},
    {kMetadata}};
// clang-format on

const SectionKind *find_kind(uint64_t type) {
  const SectionKind *kind = std::ranges::find(kSectionKinds, type, &SectionKind::type);
  return kind != std::end(kSectionKinds) ? kind : nullptr;
}

FlagList own_flags(uint64_t type) {
  const SectionKind *kind = find_kind(type);
  return kind != nullptr ? kind->flags : FlagList();
}

size_t rank_in(std::span<const Slot> llvm_order, const Section &section) {
  auto slot = std::ranges::find(llvm_order, Slot{section.type, (section.flags & kFlat) != 0});
  if (slot != llvm_order.end())
    return static_cast<size_t>(slot - llvm_order.begin());
  assert(is_known_section(section.type));
  return llvm_order.size() + static_cast<size_t>(find_kind(section.type) - kSectionKinds);
}

} // namespace

bool is_known_section(uint64_t type) { return find_kind(type) != nullptr; }

std::string_view section_name(uint64_t type) {
  if (const SectionKind *kind = find_kind(type))
    return kind->name;
  return type == 0 ? "InvalidSection" : "UnknownSection";
}

uint64_t known_flags(uint64_t type) {
  uint64_t flags = 0;
  for (FlagList list : {FlagList(kCommonFlags), own_flags(type)})
    for (const NamedFlag &named : list)
      flags |= named.flag;
  return flags;
}

std::string_view flag_name(uint64_t type, uint64_t flag) {
  for (FlagList list : {FlagList(kCommonFlags), own_flags(type)})
    for (const NamedFlag &named : list)
      if (named.flag == flag)
        return named.name;
  return {};
}

std::optional<ReadingStep> reading_step(uint64_t type) {
  const SectionKind *kind = find_kind(type);
  return kind != nullptr ? kind->step : std::nullopt;
}

size_t rank_in_table(const Section &section) { return rank_in(kTableOrder, section); }

size_t rank_in_file(const Section &section, bool split_layout) {
  return split_layout ? rank_in(kSplitFileOrder, section) : rank_in(kDefaultFileOrder, section);
}

} // namespace sprof::format
