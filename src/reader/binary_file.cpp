#include "reader/binary_file.h"

#include "format/layout.h"
#include "format/section_table.h"
#include "names/name_list.h"
#include "reader/read_options.h"
#include "reader/table_decoder.h"

#include <map>

namespace sprof {
namespace {

using namespace format;
using Form = NameSection::Form;

class BinaryOpener {
public:
  BinaryOpener(BinaryFile &binary, const InputFile &file, const ReadOptions &options, Store &store)
      : binary_(binary), file_(file), options_(options), store_(store),
        header_(file, "header", file.bytes()), in_(file.bytes(), fault_) {}

  Result<void> open() {
    in_.take(kExtMagic.size(), "the rest of the magic number");
    store_.version = in_.uleb("the format version");
    SPROF_CHECK(header_.status(fault_));
    if (store_.version < kVersion || store_.version > kCompositeVersion)
      return header_.error(ErrorCode::Unsupported, kExtMagic.size(),
                           "format version " + std::to_string(store_.version) +
                               " is not one that sprof reads (103 to 105)");
    SPROF_CHECK(store_.format == Format::ExtBinary ? open_extended() : open_sectionless());

    Traits &traits = store_.traits;
    traits.flow_sensitive |= options_.flow_sensitive;
    traits.md5_names = !binary_.name_table().has_text();
    Grammar &grammar = binary_.grammar;
    grammar.name_count = binary_.name_table().size();
    grammar.discriminator_mask =
        discriminator_mask(traits.flow_sensitive, options_.discriminator_pass);
    grammar.context_keys = traits.context_sensitive;
    grammar.vtables = traits.vtables;
    grammar.checksums = traits.probe_based;
    grammar.limits = options_.limits;
    open_versions_and_descriptions();
    return {};
  }

private:
  //   raw     = magic, version, summary, names, records
  //   compact = magic, version, summary, GUIDs, u64 where the offset table starts, records, table
  Result<void> open_sectionless() {
    store_.summary = decode_summary(in_);
    SPROF_CHECK(header_.status(fault_));
    bool compact = store_.format == Format::CompactBinary;
    SectionBytes &whole_file = binary_.sections.emplace_back(file_, "name table", file_.bytes());
    SPROF_CHECK(whole_file.count_if_unpacked(options_.limits, inflated_, Holds::Names));
    NameSection &names = binary_.names.emplace(
        whole_file, compact ? Form::VariableGuids : Form::Strings, options_.limits,
        header_.offset_of(in_.position()), /*fills_section=*/false);
    SPROF_CHECK(names.open(nullptr));
    SPROF_CHECK(names.scan());
    for (uint32_t id = 0; id < names.size(); id++)
      store_.traits.unique_suffixes |= has_unique_suffix(names[NameId{id}]);

    Cursor in(file_.bytes().substr(names.end()), fault_);
    uint64_t end = compact ? in.u64("where the offset table starts") : file_.bytes().size();
    std::string_view records = in.take(end - header_.offset_of(in.position()), "the records");
    // The records are scanned, so the offset table is read only to see that it is complete.
    uint32_t offsets = compact ? in.count(kMinOffsetEntryBytes, "the number of offsets") : 0;
    for (; offsets != 0; offsets--) {
      in.uleb("an entry of the offset table");
      in.uleb("an entry of the offset table");
    }
    SPROF_CHECK(header_.status(fault_));
    SPROF_CHECK(binary_.sections.emplace_back(file_, "records", records)
                    .count_if_unpacked(options_.limits, inflated_, Holds::Records));
    binary_.record_sections.push_back(
        {.section = static_cast<uint32_t>(binary_.sections.size() - 1)});
    return {};
  }

  Result<void> open_extended() {
    SPROF_CHECK(read_section_table());
    for (uint32_t at = 0; at < store_.sections.size(); at++) {
      const Section &section = store_.sections[at];
      SectionBytes &bytes = binary_.sections.emplace_back(
          file_, section.type_name(),
          file_.bytes().substr(section.size ? section.offset : 0, section.size));
      // The file can be read without sprof's own sections, so nothing about them is a reason to
      // refuse it.
      if (section.type == kIndex)
        position_by_type_.emplace(kIndex, at);
      if (is_own_section(section.type) || !is_known_section(section.type))
        continue;
      SPROF_CHECK(check_flags(section, bytes));
      if ((section.flags & kCompressed) != 0 && section.size != 0) {
        SPROF_CHECK(
            bytes.open_compressed(options_.limits, inflated_, what_section_holds(section.type)));
        store_.traits.compression = std::max(store_.traits.compression, bytes.codec());
      } else {
        SPROF_CHECK(
            bytes.count_if_unpacked(options_.limits, inflated_, what_section_holds(section.type)));
      }
      store_.traits.split_layout |= (section.flags & kFlat) != 0;
      SPROF_CHECK(assign_role(at));
    }
    SPROF_CHECK(open_index());
    SPROF_CHECK(read_summary());
    return open_tables();
  }

  Result<void> read_section_table() {
    const char *start = in_.position();
    uint64_t count = in_.u64("the number of sections");
    if (count > in_.remaining() / kSectionEntryBytes)
      in_.fail(start, "the section table", ErrorCode::Truncated);
    SPROF_CHECK(header_.status(fault_));
    uint64_t table = header_.offset_of(in_.position());
    uint64_t file_size = file_.bytes().size();

    std::multimap<uint64_t, size_t> by_offset;
    store_.sections.resize(count);
    for (size_t at = 0; at < count; at++) {
      Section &section = store_.sections[at];
      for (uint64_t *field : {&section.type, &section.flags, &section.offset, &section.size})
        *field = in_.u64("a section entry");
      if (section.size != 0)
        by_offset.emplace(section.offset, at);
    }
    uint64_t end = table + count * kSectionEntryBytes;
    for (auto [offset, at] : by_offset) {
      const Section &section = store_.sections[at];
      auto refuse = [&, entry = table + at * kSectionEntryBytes](ErrorCode code,
                                                                 const std::string &why) {
        return header_.error(code, entry,
                             std::string(section.type_name()) + " has " +
                                 std::to_string(section.size) + " bytes at " +
                                 std::to_string(section.offset) + ", " + why);
      };
      if (offset > file_size || section.size > file_size - offset)
        return refuse(ErrorCode::Truncated,
                      "but the file ends at " + std::to_string(file_size) + "; was it cut short?");
      if (offset < end)
        return refuse(ErrorCode::Malformed,
                      "which overlap what lies before " + std::to_string(end));
      end = offset + section.size;
    }
    return {};
  }

  // LLVM adds layouts as flags without changing the version, so an unknown flag cannot be ignored.
  Result<void> check_flags(const Section &section, const SectionBytes &bytes) const {
    if (section.size == 0)
      return {};
    if (uint64_t unknown = section.flags & ~known_flags(section.type); unknown != 0)
      return bytes.error(ErrorCode::Unsupported, 0,
                         "flag bit " + std::to_string(std::countr_zero(unknown)) +
                             " is not one that sprof knows");
    if (is_composite(section.type) && store_.version < kCompositeVersion)
      return bytes.error(ErrorCode::Malformed, 0, "composite sections need format version 105");
    return {};
  }

  // Records are indexed by the offset table before them, as a compiler sees it.
  Result<void> assign_role(uint32_t at) {
    const Section &section = store_.sections[at];
    if (is_offset_table(section.type)) {
      pending_offsets_ = section.size != 0 ? std::optional(at) : std::nullopt;
    } else if (holds_records(section.type)) {
      BinaryFile::RecordSection records = {.section = at,
                                           .composite = is_composite(section.type),
                                           .flat = (section.flags & kFlat) != 0};
      if (std::optional<uint32_t> offsets = std::exchange(pending_offsets_, std::nullopt)) {
        uint64_t flags = store_.sections[*offsets].flags;
        bool same_layout = (flags & kFlat) == (section.flags & kFlat);
        records.offsets = same_layout ? &binary_.sections[*offsets] : nullptr;
        records.eytzinger = (flags & kEytzingerOffsets) != 0;
      }
      binary_.record_sections.push_back(records);
    } else if (auto [entry, is_first] = position_by_type_.emplace(section.type, at);
               !is_first && section.size != 0) {
      if (store_.sections[entry->second].size != 0)
        return binary_.sections[at].error(
            ErrorCode::Unsupported, 0,
            "a second section of this type, which LLVM's releases read in different ways");
      entry->second = at;
    }
    return {};
  }

  /// The section of a type that occurs once. Null if it is absent or empty.
  const SectionBytes *find(uint64_t type) const {
    auto entry = position_by_type_.find(type);
    return entry == position_by_type_.end() || binary_.sections[entry->second].stored().empty()
               ? nullptr
               : &binary_.sections[entry->second];
  }

  bool has_flag(uint64_t type, uint64_t flag) const {
    auto entry = position_by_type_.find(type);
    return entry != position_by_type_.end() && (store_.sections[entry->second].flags & flag) != 0;
  }

  Result<void> open_index() {
    if (find(kIndex) == nullptr)
      return {};
    binary_.file_checksum =
        file_checksum(store_.sections, find(kSummary) ? find(kSummary)->stored() : "");
    binary_.stored_index.emplace(*find(kIndex), binary_.file_checksum);
    const IndexView *index = binary_.index();
    for (uint32_t at = 0; index != nullptr && at < binary_.sections.size(); at++) {
      if (binary_.sections[at].codec() == Compression::None)
        continue;
      SPROF_TRY(Row section_row, index->row(kSectionTable, at));
      SectionRow pieces = SectionRow::from_row(section_row);
      binary_.sections[at].use_pieces(
          pieces.inflated_piece_bytes,
          [index, first = pieces.first_piece](uint64_t number) -> Result<Piece> {
            SPROF_TRY(Row row, index->row(kPieceTable, first + number));
            return Piece::from_row(row);
          });
    }
    return {};
  }

  /// Calls `open(bytes, flags, is_only)` with the first section of this type, if there is one.
  template <class Open> void open_own_section(uint64_t type, Open open) {
    auto found = std::ranges::find(store_.sections, type, &Section::type);
    if (found != store_.sections.end())
      open(binary_.sections[static_cast<size_t>(found - store_.sections.begin())], found->flags,
           std::ranges::count(store_.sections, type, &Section::type) == 1);
  }

  void open_versions_and_descriptions() {
    open_own_section(kVersions, [&](SectionBytes &bytes, uint64_t flags, bool is_only) {
      binary_.versions.emplace(bytes, binary_.name_table())
          .open(flags, is_only, binary_.grammar, inflated_);
    });
    open_own_section(kDescriptions, [&](SectionBytes &bytes, uint64_t flags, bool is_only) {
      binary_.descriptions.emplace(
          bytes, DescriptionsReader::Setting{.flags = flags,
                                             .is_only = is_only,
                                             .probe_based = store_.traits.probe_based,
                                             .name_count = store_.names().size(),
                                             .limits = options_.limits,
                                             .inflated = inflated_});
    });
  }

  Result<void> read_summary() {
    Traits &traits = store_.traits;
    traits.partial = has_flag(kSummary, kPartial);
    traits.context_sensitive = has_flag(kSummary, kContextKeys);
    traits.flow_sensitive = has_flag(kSummary, kFlowSensitive);
    traits.pre_inlined = has_flag(kSummary, kPreInlined);
    traits.vtables = has_flag(kSummary, kVtables);
    const SectionBytes *section = find(kSummary);
    if (section == nullptr)
      return {};
    SPROF_TRY(std::string_view bytes, section->all());
    Cursor in(bytes, fault_);
    store_.summary = decode_summary(in);
    in.expect_end("the end of the summary");
    return section->status(fault_);
  }

  Form name_table_form() const {
    if (has_flag(kNames, kEytzingerNames))
      return Form::EytzingerGuids;
    if (has_flag(kNames, kFixedMd5))
      return Form::FixedGuids;
    return has_flag(kNames, kMd5) ? Form::VariableGuids : Form::Strings;
  }

  Error missing_section(const char *expected) const {
    // Blame the section table, which follows the magic number and a one-byte version.
    return header_.error(ErrorCode::Malformed, kExtMagic.size() + 1,
                         std::string("expected ") + expected);
  }

  Result<void> open_tables() {
    store_.traits.unique_suffixes = has_flag(kNames, kUniqueSuffixes);
    // LLVM ignores the flags of an empty section. They count here only if there are no functions.
    bool has_records =
        std::ranges::any_of(binary_.record_sections, [&](const BinaryFile::RecordSection &records) {
          return binary_.sections[records.section].size() != 0;
        });
    store_.traits.probe_based =
        has_flag(kMetadata, kChecksums) && (find(kMetadata) != nullptr || !has_records);
    binary_.grammar.attributes = has_flag(kMetadata, kAttributes);
    binary_.metadata = find(kMetadata);
    binary_.contexts = find(kContexts);
    if (find(kNames) == nullptr)
      return missing_section("a NameTableSection");
    if (store_.traits.context_sensitive && binary_.contexts == nullptr)
      return missing_section("a CSNameTableSection");
    if (binary_.record_sections.empty())
      return missing_section("an LBRProfileSection");

    if (const SectionBytes *symbols = find(kSymbols))
      SPROF_CHECK(binary_.symbols
                      .emplace(*symbols,
                               has_flag(kSymbols, kMd5) ? Form::BareGuids : Form::BareStrings,
                               options_.limits)
                      .open(nullptr));
    return binary_.names.emplace(*find(kNames), name_table_form(), options_.limits)
        .open(binary_.index());
  }

  BinaryFile &binary_;
  const InputFile &file_;
  uint64_t inflated_ = 0; ///< See SectionBytes::count_inflated().
  const ReadOptions &options_;
  Store &store_;
  SectionBytes header_;
  Fault fault_;
  Cursor in_;
  std::map<uint64_t, uint32_t>
      position_by_type_;                    ///< Where each type that occurs once is in the table.
  std::optional<uint32_t> pending_offsets_; ///< An offset table whose records have not come yet.
};

} // namespace

Result<void> BinaryFile::read_callers(const RecordPlace &place, std::vector<Frame> &callers) const {
  callers.clear();
  if (!grammar.context_keys)
    return {};
  return contexts->decode(place.context, [&](std::string_view bytes, Fault &fault) {
    Cursor in(bytes, fault);
    decode_context(in, grammar, callers);
    if (!in.at_end() || callers.back().name != NameId{place.name})
      in.fail(bytes.data(), "the context that the index describes");
    callers.pop_back();
  });
}

Result<void> BinaryFile::open(const InputFile &file, const ReadOptions &options, Store &store) {
  return BinaryOpener(*this, file, options, store).open();
}

} // namespace sprof
