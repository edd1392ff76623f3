// The section table comes first and gives every size, so sections are encoded into memory and
// written at the end. format/section_table.cpp gives their order.
#include "writer/ext_binary_writer.h"

#include "format/index.h"
#include "format/layout.h"
#include "format/section_table.h"
#include "names/guids.h"
#include "names/name_list.h"
#include "sprof/profile.h"
#include "support/containers/id_table.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "writer/compression.h"
#include "writer/descriptions_writer.h"
#include "writer/losses.h"
#include "writer/readable.h"
#include "writer/record_encoder.h"
#include "writer/size_trials.h"
#include "writer/table_encoder.h"
#include "writer/versions_writer.h"

#include <deque>

namespace sprof {
namespace {

using namespace format;

uint64_t flag_if(bool condition, uint64_t flag) { return condition ? flag : 0; }

OptionalFields optional_fields(const Plan &plan) {
  const Traits &traits = plan.source.traits();
  return {.vtables = traits.vtables || plan.contents.vtables,
          .checksums = traits.probe_based,
          .attributes = traits.context_sensitive || traits.pre_inlined || plan.contents.attributes,
          .inlinee_metadata = !traits.context_sensitive};
}

/// A section that waits to be written. Its offset and size are filled in last.
struct EncodedSection {
  Section entry;
  Bytes payload = {};
  /// Names that follow the payload, and their bytes. Names are often most of a file, so unless they
  /// must be compressed they go straight to the output.
  std::span<const Name> strings = {};
  uint64_t string_bytes = 0;

  uint64_t size() const { return payload.size() + string_bytes; }
};

Result<void> write_strings(std::span<const Name> names, const ByteSink &sink) {
  // Typical names then fill a buffer that stays in the cache.
  constexpr size_t kNamesPerWrite = 2048;
  Bytes buffer;
  for (size_t at = 0; at < names.size(); at += kNamesPerWrite) {
    buffer.clear();
    encode_strings(names.subspan(at, std::min(kNamesPerWrite, names.size() - at)), buffer);
    SPROF_CHECK(sink(buffer.view()));
  }
  return {};
}

class ExtBinaryWriter {
public:
  explicit ExtBinaryWriter(const Plan &plan)
      : plan_(plan), options_(plan.options), traits_(plan.source.traits()),
        split_(options_.split_layout.value_or(traits_.split_layout && !traits_.context_sensitive)),
        md5_(options_.md5_names.value_or(traits_.md5_names) || plan.has_bare_guids() ||
             !std::ranges::all_of(plan.hidden_names, &Name::has_text)),
        codec_(options_.compression.value_or(traits_.compression)), fields_(optional_fields(plan)) {
  }

  Result<void> write(const ByteSink &sink, WriteReport &report) {
    SPROF_CHECK(add_sections(report));
    SPROF_CHECK(compress());
    return emit(sink);
  }

  Result<uint64_t> estimate_size() {
    WriteReport ignored;
    SPROF_CHECK(add_sections(ignored));
    uint64_t bytes = 0;
    if (options_.index)
      add_index();
    for (const EncodedSection &section : sections_) {
      uint64_t stored = section.size();
      if (codec_ != Compression::None && !is_own_section(section.entry.type)) {
        SPROF_TRY(stored, estimate_compressed_size(section.payload.view(), section.entry.type,
                                                   codec_, options_.threads));
      }
      bytes += kSectionEntryBytes + stored;
    }
    return bytes;
  }

private:
  Result<void> add_sections(WriteReport &report) {
    if (split_ && traits_.context_sensitive)
      return Error{ErrorCode::Unsupported,
                   "the split layout cannot hold a context-sensitive profile"};
    SPROF_CHECK(require_names_kept());
    SPROF_CHECK(report_lost_checksums(plan_, report));
    add_summary();
    SPROF_CHECK(add_names());
    SPROF_CHECK(add_functions());
    SPROF_CHECK(add_symbols(report));
    add_section(kMetadata, flag_if(fields_.checksums, kChecksums) |
                               flag_if(fields_.attributes, kAttributes)) = std::move(metadata_);
    SPROF_CHECK(add_versions());
    SPROF_CHECK(add_descriptions());
    sort_into_table_order();
    return {};
  }

  /// Returns the payload to fill. Sections may be added in any order.
  Bytes &add_section(uint64_t type, uint64_t flags) {
    sections_.push_back({.entry = {type, flags}});
    return sections_.back().payload;
  }

  /// The position of a section that has been added. `flat` is kFlat or 0.
  uint32_t position_of(uint64_t type, uint64_t flat = 0) const {
    auto found = std::ranges::find_if(sections_, [&](const EncodedSection &section) {
      return section.entry.type == type && (section.entry.flags & kFlat) == flat;
    });
    return static_cast<uint32_t>(found - sections_.begin());
  }

  // The index refers to a function's records by their position in the table, known only now.
  void sort_into_table_order() {
    std::ranges::sort(sections_, {},
                      [](const EncodedSection &section) { return rank_in_table(section.entry); });
    uint32_t nested_records = position_of(kRecords);
    uint32_t flat_records = position_of(kRecords, kFlat);
    for (size_t row = 0; row < index_.functions.size(); row++)
      index_.functions[row].section = row < index_.nested_functions ? nested_records : flat_records;
  }

  // The name table has either text or hashes, so one name without text takes that of all.
  Result<void> require_names_kept() const {
    if (md5_ && options_.md5_names == false && options_.require_all_details &&
        std::ranges::any_of(plan_.names, &Name::has_text))
      return Error{ErrorCode::Unsupported,
                   "some names are known only as MD5 hashes, so the output would lose all its "
                   "names; supply them with --names-from, or accept that with --use-md5"};
    return {};
  }

  void add_summary() {
    encode_summary(plan_.summary,
                   add_section(kSummary, flag_if(traits_.partial, kPartial) |
                                             flag_if(traits_.context_sensitive, kContextKeys) |
                                             flag_if(traits_.flow_sensitive, kFlowSensitive) |
                                             flag_if(traits_.pre_inlined, kPreInlined) |
                                             flag_if(fields_.vtables, kVtables)));
  }

  std::vector<Guid> guids_of(std::span<const Name> names) const {
    return hash_names(names.size(), [&](size_t i) { return names[i]; }, options_.threads);
  }

  Result<void> require_distinct_guids() const {
    std::vector<Guid> guids = guids_of(plan_.hidden_names);
    guids.insert(guids.begin(), index_.name_guids.begin(), index_.name_guids.end());
    auto spell = [&](size_t rank) {
      size_t visible = plan_.names.size();
      return (rank < visible ? plan_.names[rank] : plan_.hidden_names[rank - visible]).str();
    };
    IdTable seen;
    seen.reserve(guids.size());
    for (uint32_t i = 0; i < guids.size(); i++) {
      uint32_t first = seen.insert(hash_number(static_cast<uint64_t>(guids[i])), i,
                                   [&](uint32_t other) { return guids[other] == guids[i]; });
      if (first != i)
        return Error{ErrorCode::Unsupported, "MD5 names would make one function of '" +
                                                 spell(first) + "' and '" + spell(i) +
                                                 "', which have one hash"};
    }
    return {};
  }

  Result<void> add_names() {
    bool unique = traits_.unique_suffixes || std::ranges::any_of(plan_.names, has_unique_suffix);
    Bytes &out =
        add_section(kNames, flag_if(md5_, kMd5 | kFixedMd5) | flag_if(unique, kUniqueSuffixes));
    out.put_uleb(plan_.names.size());
    if (md5_ || options_.index)
      index_.name_guids = guids_of(plan_.names);
    if (md5_) {
      for (Guid guid : index_.name_guids)
        out.put_u64(static_cast<uint64_t>(guid));
      return require_distinct_guids();
    }
    std::vector<uint64_t> starts = string_offsets(plan_.names, out.size());
    if (codec_ == Compression::None) {
      sections_.back().strings = plan_.names;
      sections_.back().string_bytes = starts.back() - starts.front();
    } else {
      out.claim(starts.back());
      encode_strings(plan_.names, out);
    }
    for (size_t id = 0; id < plan_.names.size(); id += kNamesPerStart)
      index_.name_starts.push_back(starts[id]);
    SPROF_CHECK(require_no_nul(plan_.hidden_names));
    return require_no_nul(plan_.names);
  }

  Result<void> add_functions() {
    if (!split_) {
      Bytes &out = add_section(kContexts, 0);
      out.put_uleb(plan_.contexts.size());
      for (const std::vector<Frame> &context : plan_.contexts) {
        size_t begin = out.size();
        encode_context(context, out);
        context_ranges_.push_back({begin, out.size() - begin});
      }
      return add_records(plan_.functions, 0);
    }
    std::vector<Plan::Entry> nested;
    std::vector<Plan::Entry> flat;
    for (const Plan::Entry &entry : plan_.functions)
      (entry.has_inlinees ? nested : flat).push_back(entry);
    SPROF_CHECK(add_records(nested, 0));
    return add_records(flat, kFlat);
  }

  // Adds an offset table and its records. The table, and so the index, lists contexts in context
  // order and other functions in record order.
  Result<void> add_records(std::span<const Plan::Entry> entries, uint64_t flags) {
    bool contexts = traits_.context_sensitive;
    Bytes &offsets = add_section(kOffsets, flags | flag_if(contexts, kOrdered));
    Bytes &records = add_section(kRecords, flags);
    size_t first = index_.functions.size();
    index_.functions.resize(first + entries.size());
    index_.nested_functions += flags == 0 ? static_cast<uint32_t>(entries.size()) : 0;
    std::span places = std::span(index_.functions).subspan(first);
    auto place_of = [&](size_t position) -> RecordPlace & {
      return places[contexts ? entries[position].key : position];
    };

    uint64_t metadata_end = metadata_.size();
    SPROF_CHECK(plan_.encode(
        entries,
        [&](Function function, size_t position, Bytes &out, Bytes &metadata) {
          size_t begin = out.size();
          size_t metadata_begin = metadata.size();
          encode_record(plan_, fields_, function, entries[position].key, out);
          if (fields_.has_metadata())
            encode_metadata(plan_, fields_, function, entries[position].key, metadata);
          RecordPlace &place = place_of(position);
          place.name = plan_.rank(function.name());
          place.record.size = out.size() - begin;
          place.metadata.size = metadata.size() - metadata_begin;
          return Result<void>();
        },
        [&](std::string_view out, std::string_view metadata) {
          records.put(out);
          metadata_.put(metadata);
          return Result<void>();
        }));

    // Batches were encoded apart, so offsets are summed from the sizes afterwards.
    uint64_t records_end = 0;
    for (size_t position = 0; position < entries.size(); position++) {
      RecordPlace &place = place_of(position);
      place.record.offset = std::exchange(records_end, records_end + place.record.size);
      place.metadata.offset = std::exchange(metadata_end, metadata_end + place.metadata.size);
      if (entries[position].has_versions)
        versioned_.push_back(
            {static_cast<uint32_t>(&place - index_.functions.data()), entries[position]});
      if (contexts) {
        place.context_id = entries[position].key;
        place.context = context_ranges_[place.context_id];
      }
    }
    offsets.put_uleb(places.size());
    for (const RecordPlace &place : places) {
      offsets.put_uleb(contexts ? place.context_id : place.name);
      offsets.put_uleb(place.record.offset);
    }
    return {};
  }

  Result<void> add_versions() {
    if (versioned_.empty())
      return {};
    std::ranges::sort(versioned_, {}, &VersionedFunction::row);
    SPROF_TRY(versions_, encode_versions(plan_, versioned_, md5_, codec_));
    add_section(kVersions, flag_if(codec_ != Compression::None, kCompressedParts)) =
        std::move(versions_.payload);
    return {};
  }

  Result<void> add_descriptions() {
    if (plan_.descriptions.empty())
      return {};
    SPROF_TRY(EncodedDescriptions encoded, encode_descriptions(plan_));
    inflated_description_bytes_ = encoded.inflated_bytes;
    add_section(kDescriptions, 0) = std::move(encoded.payload);
    return {};
  }

  Result<void> add_symbols(WriteReport &report) {
    std::vector<Name> symbols;
    if (options_.symbol_list) {
      SPROF_TRY(symbols, plan_.source.symbols());
    }
    SPROF_CHECK(require_readable(symbols, options_.limits));
    symbol_count_ = symbols.size();
    if (!symbols.empty() && !symbols[0].has_text()) {
      report.losses.emplace_back("the symbol list has MD5 names, so LLVM 23 and older refuse the "
                                 "file unless the list is dropped (--drop-profile-symbol-list)");
      std::vector<Guid> guids = guids_of(symbols);
      std::ranges::sort(guids);
      Bytes &out = add_section(kSymbols, kMd5);
      out.resize(guids.size() * sizeof(Guid));
      const Guid *next = guids.data();
      store_eytzinger(out, 0, next);
      return {};
    }
    encode_strings(symbols, add_section(kSymbols, 0));
    index_.symbol_offsets = string_offsets(symbols, 0);
    index_.symbol_offsets.pop_back();
    if (options_.index)
      index_.symbol_guids = guids_of(symbols);
    return require_no_nul(symbols);
  }

  // A list of GUIDs is stored in Eytzinger order: a binary search tree whose slot i has the
  // children 2i + 1 and 2i + 2. `next` walks the sorted GUIDs.
  static void store_eytzinger(Bytes &out, size_t slot, const Guid *&next) {
    if (slot * sizeof(Guid) >= out.size())
      return;
    store_eytzinger(out, 2 * slot + 1, next);
    store(&out[slot * sizeof(Guid)], *next++);
    store_eytzinger(out, 2 * slot + 2, next);
  }

  Result<void> compress() {
    index_.sections.resize(sections_.size());
    if (codec_ == Compression::None) {
      // The descriptions are compressed even so.
      pad_to(
          least_stored_bytes(with_entries(inflated_description_bytes_, plan_.descriptions.size())),
          kDescriptions);
      return {};
    }
    // The threads share the pieces of one section. A whole stream cannot be shared, so each thread
    // then takes a section.
    bool whole_streams = codec_ == Compression::Zlib && !options_.index;
    uint64_t least_bytes = least_stored_bytes(inflation());
    const auto *cache = dynamic_cast<const CompressionCache *>(&plan_.source);
    SPROF_CHECK(
        parallel_for(sections_.size(), whole_streams ? options_.threads : 1,
                     [&](size_t at, unsigned) -> Result<void> {
                       EncodedSection &section = sections_[at];
                       if (is_own_section(section.entry.type)) // It has compressed its own parts.
                         return {};
                       section.entry.flags |= kCompressed;
                       SPROF_TRY(index_.sections[at],
                                 compress_section(section.payload, section.entry.type, codec_,
                                                  options_.index, options_.threads, cache));
                       return {};
                     }));
    pad_to(least_bytes, kNames);
    return {};
  }

  // What a reader must allow for `bytes` of inflated sections whose longest list has `entries`.
  static uint64_t with_entries(uint64_t bytes, uint64_t entries) {
    return std::max(bytes, entries * Limits::kInflatedBytesPerEntry);
  }

  // The same for all the sections of a compressed file.
  uint64_t inflation() const {
    uint64_t bytes = versions_.inflation + inflated_description_bytes_;
    for (const EncodedSection &section : sections_)
      if (!is_own_section(section.entry.type))
        bytes += counted_inflation(section.payload.size(), what_section_holds(section.entry.type));
    return with_entries(
        bytes, std::max<uint64_t>({plan_.names.size(), plan_.functions.size(), symbol_count_,
                                   versions_.longest_list, plan_.descriptions.size()}));
  }

  // A file that compresses better than the default limits allow is made larger. No reader looks at
  // what follows the stream in a compressed section, or the last piece of the descriptions.
  void pad_to(uint64_t least_bytes, uint64_t padded_type) {
    uint64_t stored = 0;
    for (const EncodedSection &section : sections_)
      stored += section.size();
    if (stored < least_bytes)
      sections_[position_of(padded_type)].payload.put(std::string(least_bytes - stored, '\0'));
  }

  // The index describes the others as they are stored, so it is made last and is not compressed.
  void add_index() {
    std::vector<Section> table;
    table.reserve(sections_.size());
    for (const EncodedSection &section : sections_)
      table.push_back(section.entry);
    index_.has_groups = plan_.has_context_groups();
    index_.version = index_version_for(index_.has_groups, md5_, plan_.functions.size());
    if (!md5_)
      index_.name_at = [&](uint32_t id) { return plan_.names[id]; };
    index_.file_checksum = file_checksum(table, sections_[position_of(kSummary)].payload.view());
    add_section(kIndex, 0) = encode_index(index_);
  }

  Result<void> emit(const ByteSink &sink) {
    Bytes header;
    header.put(kExtMagic);
    header.put_uleb(kVersion);
    size_t count = sections_.size() + (options_.index ? 1 : 0);
    header.put_u64(count);

    std::vector<EncodedSection *> file_order;
    file_order.reserve(count);
    for (EncodedSection &section : sections_)
      file_order.push_back(&section);
    std::ranges::sort(file_order, {}, [&](const EncodedSection *section) {
      return rank_in_file(section->entry, split_);
    });
    uint64_t end = header.size() + count * kSectionEntryBytes;
    auto place_at_end = [&](EncodedSection &section) {
      section.entry.offset = end;
      section.entry.size = section.size();
      end += section.entry.size;
    };
    for (EncodedSection *section : file_order)
      place_at_end(*section);
    if (options_.index) {
      add_index();
      place_at_end(sections_.back());
      file_order.push_back(&sections_.back());
    }

    for (const EncodedSection &section : sections_)
      put_section_entry(section.entry, header);
    SPROF_CHECK(sink(header.view()));
    // Each payload is freed once it is written.
    for (EncodedSection *section : file_order) {
      SPROF_CHECK(sink(std::exchange(section->payload, {}).view()));
      SPROF_CHECK(write_strings(section->strings, sink));
    }
    return {};
  }

  const Plan &plan_;
  const WriteOptions &options_;
  const Traits &traits_;
  bool split_;
  bool md5_;
  Compression codec_;
  OptionalFields fields_;

  std::deque<EncodedSection> sections_; ///< A deque, so that a payload stays put as more are added.
  Bytes metadata_;
  size_t symbol_count_ = 0;
  std::vector<Range> context_ranges_;
  std::vector<VersionedFunction> versioned_;
  EncodedVersions versions_;
  uint64_t inflated_description_bytes_ = 0;
  IndexContents index_;
};

} // namespace

Result<void> write_ext_binary(const Plan &plan, const ByteSink &sink, WriteReport &report) {
  return ExtBinaryWriter(plan).write(sink, report);
}

Result<uint64_t> estimate_written_size(const Source &source, const WriteOptions &options) {
  SPROF_TRY(Plan plan, Plan::make(source, options));
  if (plan.has_duplicate_names) {
    SPROF_TRY(Profile joined, Profile::copy_of(source));
    return estimate_written_size(joined, options);
  }
  return ExtBinaryWriter(plan).estimate_size();
}

} // namespace sprof
