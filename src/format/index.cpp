#include "format/index.h"

#include "format/section_table.h"
#include "names/base_identifiers.h"
#include "names/name_list.h"
#include "support/containers/runs.h"
#include "support/io/codec.h"

#include <llvm/Support/LEB128.h>

#include <numeric>

namespace sprof::format {
namespace {

using Tables = std::array<PackedTable, kIndexTableCount>;
using MapEntry = std::pair<Guid, uint64_t>;

// Bucket b holds the entries from its own row's value up to that of row b + 1, in the order given.
// `for_each(add)` calls `add(bucket, entry)` for each entry, which is one word so that a counting
// sort of them stays in the cache. `columns_of(entry)` gives its row.
template <class ForEach, class ColumnsOf>
void write_buckets(Bytes &index, Tables &tables, IndexTable buckets, size_t bucket_count,
                   ForEach for_each, ColumnsOf columns_of) {
  constexpr size_t kMaxEntryColumns = 2;
  std::vector<uint32_t> starts(bucket_count + 1);
  for_each([&](uint64_t bucket, uint64_t) { starts[bucket + 1]++; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  tables[buckets] =
      PackedTable::write(index, starts.size(), 1, [&](size_t i) { return Row{starts[i]}; });

  Buffer<uint64_t> sorted(starts.back());
  for_each([&](uint64_t bucket, uint64_t entry) { sorted[starts[bucket]++] = entry; });
  tables[entries_of(buckets)] = PackedTable::write(index, sorted.size(), kMaxEntryColumns,
                                                   [&](size_t i) { return columns_of(sorted[i]); });
}

void write_map(Bytes &index, Tables &tables, IndexTable buckets,
               std::span<const MapEntry> entries) {
  constexpr unsigned kFingerprintBits = std::max(kFunctionFingerprintBits, kNameFingerprintBits);
  size_t bucket_count = bucket_count_for(entries.size());
  write_buckets(
      index, tables, buckets, bucket_count,
      [&](auto add) {
        for (const auto &[guid, value] : entries)
          add(bucket_of(guid, bucket_count),
              value << kFingerprintBits | fingerprint_of(guid, buckets));
      },
      [](uint64_t entry) {
        return Row{entry % (1 << kFingerprintBits), entry >> kFingerprintBits};
      });
}

void write_function_rows(Bytes &index, Tables &tables, const IndexContents &contents) {
  tables[kFunctionTable] =
      PackedTable::write(index, contents.functions.size(), RecordPlace::kColumns,
                         [&](size_t i) { return contents.functions[i].to_row(); });
  std::vector<MapEntry> entries;
  entries.reserve(contents.functions.size());
  for (const RecordPlace &function : contents.functions)
    entries.emplace_back(contents.name_guids[function.name], entries.size());
  write_map(index, tables, kFunctionBuckets, entries);
}

uint64_t offset_entry_bytes(const RecordPlace &context) {
  return llvm::getULEB128Size(context.context_id) + llvm::getULEB128Size(context.record.offset);
}

void write_groups(Bytes &index, Tables &tables, const IndexContents &contents) {
  std::vector<GroupPlace> groups;
  std::vector<std::pair<uint32_t, uint32_t>> names_and_groups;
  std::vector<uint32_t> groups_at_last_use(contents.name_guids.size());
  uint64_t offsets_end = llvm::getULEB128Size(contents.functions.size());
  for (const RecordPlace &context : contents.functions) {
    if (context.context_id % kContextsPerGroup == 0)
      groups.push_back({{offsets_end},
                        {context.record.offset},
                        {context.metadata.offset},
                        {context.context.offset}});
    GroupPlace &group = groups.back();
    group.offsets.size += offset_entry_bytes(context);
    offsets_end = group.offsets.offset + group.offsets.size;
    group.records.size += context.record.size;
    group.metadata.size += context.metadata.size;
    group.contexts.size += context.context.size;
    auto count = static_cast<uint32_t>(groups.size());
    if (std::exchange(groups_at_last_use[context.name], count) != count)
      names_and_groups.emplace_back(context.name, count - 1);
  }
  tables[kFunctionTable] = PackedTable::write(index, groups.size(), GroupPlace::kColumns,
                                              [&](size_t i) { return groups[i].to_row(); });
  write_buckets(
      index, tables, kFunctionBuckets, contents.name_guids.size(),
      [&](auto add) {
        for (auto [name, group] : names_and_groups)
          add(name, group);
      },
      [](uint64_t group) { return Row{group}; });
}

/// By id, whether a name is some function's own.
std::vector<bool> mark_function_names(const IndexContents &contents) {
  std::vector<bool> marks(contents.name_guids.size());
  for (const RecordPlace &function : contents.functions)
    marks[function.name] = true;
  return marks;
}

void write_names(Bytes &index, Tables &tables, const IndexContents &contents,
                 const std::vector<bool> &is_function) {
  tables[kNameStarts] = PackedTable::write(index, contents.name_starts.size(), 1,
                                           [&](size_t i) { return Row{contents.name_starts[i]}; });
  std::vector<MapEntry> entries;
  entries.reserve(is_function.size());
  for (size_t id = 0; id < is_function.size(); id++)
    if (contents.has_groups || !is_function[id])
      entries.emplace_back(contents.name_guids[id], id);
  write_map(index, tables, kNameBuckets, entries);
}

void write_bases(Bytes &index, Tables &tables, const IndexContents &contents,
                 const std::vector<bool> &is_function) {
  constexpr size_t kPrefetchDistance = 8;
  std::vector<std::pair<uint32_t, Name>> names;
  for (uint32_t id = 0; contents.name_at && id < is_function.size(); id++)
    if (is_function[id])
      names.emplace_back(id, contents.name_at(id));
  std::vector<MapEntry> entries;
  entries.reserve(names.size());
  std::vector<Guid> keys;
  for (size_t at = 0; at < names.size(); at++) {
    prefetch_text(names[std::min(at + kPrefetchDistance, names.size() - 1)].second);
    auto [id, name] = names[at];
    keys.clear();
    for_each_base_identifier(name.text(),
                             [&](std::string_view base) { keys.push_back(base_key(base)); });
    sort_unique(keys);
    for (Guid key : keys)
      entries.emplace_back(key, id);
  }
  write_map(index, tables, kBaseBuckets, entries);
}

void write_pieces(Bytes &index, Tables &tables, std::span<const SectionPieces> sections) {
  std::vector<Piece> pieces;
  std::vector<SectionRow> rows;
  for (const SectionPieces &section : sections) {
    rows.push_back({pieces.size(), section.inflated_piece_bytes});
    pieces.insert(pieces.end(), section.pieces.begin(), section.pieces.end());
  }
  tables[kSectionTable] = PackedTable::write(index, rows.size(), SectionRow::kColumns,
                                             [&](size_t i) { return rows[i].to_row(); });
  tables[kPieceTable] = PackedTable::write(index, pieces.size(), Piece::kColumns,
                                           [&](size_t i) { return pieces[i].to_row(); });
}

} // namespace

Row RecordPlace::to_row() const {
  return {name,          section,        record.offset, record.size, metadata.offset,
          metadata.size, context.offset, context.size};
}

RecordPlace RecordPlace::from_row(const Row &row) {
  return {.name = static_cast<uint32_t>(row[0]),
          .section = static_cast<uint32_t>(row[1]),
          .record = {row[2], row[3]},
          .metadata = {row[4], row[5]},
          .context = {row[6], row[7]}};
}

Row GroupPlace::to_row() const {
  return {offsets.offset,  offsets.size,  records.offset,  records.size,
          metadata.offset, metadata.size, contexts.offset, contexts.size};
}

GroupPlace GroupPlace::from_row(const Row &row) {
  return {{row[0], row[1]}, {row[2], row[3]}, {row[4], row[5]}, {row[6], row[7]}};
}

bool can_group(std::span<const RecordPlace> contexts, uint64_t offset_table_bytes) {
  uint64_t records_end = 0;
  uint64_t metadata_end = 0;
  uint64_t offsets_end = llvm::getULEB128Size(contexts.size());
  for (const RecordPlace &context : contexts) {
    if (context.record.offset != records_end || context.metadata.offset != metadata_end ||
        context.metadata.size == 0)
      return false;
    records_end += context.record.size;
    metadata_end += context.metadata.size;
    offsets_end += offset_entry_bytes(context);
  }
  return offsets_end == offset_table_bytes;
}

Bytes encode_index(const IndexContents &contents) {
  Bytes index(index_header_bytes(contents.version));
  Tables tables;
  std::vector<bool> is_function = mark_function_names(contents);
  (contents.has_groups ? write_groups : write_function_rows)(index, tables, contents);
  write_names(index, tables, contents, is_function);
  std::vector<MapEntry> symbols(contents.symbol_guids.size());
  for (size_t i = 0; i < symbols.size(); i++)
    symbols[i] = {contents.symbol_guids[i], contents.symbol_offsets[i]};
  write_map(index, tables, kSymbolBuckets, symbols);
  write_pieces(index, tables, contents.sections);
  if (contents.version != kFirstIndexVersion)
    write_bases(index, tables, contents, is_function);

  Bytes header;
  header.put_u32(contents.version);
  header.put_u32(contents.file_checksum);
  header.put_u32(contents.nested_functions);
  if (contents.version != kFirstIndexVersion)
    header.put_u32(contents.has_groups ? kContextsPerGroup : 1);
  for (const PackedTable &table : std::span(tables).first(index_table_count(contents.version))) {
    header.put_u32(table.rows());
    for (uint8_t width : table.widths())
      header.push_back(static_cast<char>(width));
  }
  header.put_u32(checksum32(header.view()));
  std::ranges::copy(header, index.begin());
  return index;
}

uint32_t file_checksum(std::span<const Section> sections, std::string_view stored_summary) {
  Bytes table;
  for (const Section &section : sections)
    if (section.type != kIndex)
      put_section_entry(section, table);
  return checksum32(stored_summary, checksum32(table.view()));
}

} // namespace sprof::format
