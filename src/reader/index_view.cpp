#include "reader/index_view.h"

namespace sprof {

using format::PackedTable;
using format::Row;

IndexView::IndexView(const SectionBytes &section, uint32_t file_checksum)
    : section_(section), state_(read_header(file_checksum)) {}

IndexView::State IndexView::read_header(uint32_t file_checksum) {
  std::array<char, format::index_header_bytes(format::kLatestIndexVersion)> header = {};
  std::string_view stored = section_.stored().substr(0, header.size());
  section_.file().copy(section_.stored(), stored, header.data());
  std::string_view bytes(header.data(), stored.size());
  Fault fault;
  Cursor in(bytes, fault);
  version_ = in.u32("a version");
  if (version_ > format::kLatestIndexVersion)
    return State::Newer;
  uint32_t stored_file_checksum = in.u32("the file's checksum");
  nested_functions_ = in.u32("a count");
  if (version_ != format::kFirstIndexVersion)
    functions_per_row_ = in.u32("a count");
  uint64_t offset = format::index_header_bytes(version_);
  for (PackedTable &table : std::span(tables_).first(format::index_table_count(version_))) {
    uint32_t rows = in.u32("a count");
    PackedTable::Widths widths = {};
    std::ranges::copy(in.take(widths.size(), "widths"), widths.begin());
    if (std::ranges::max(widths) > PackedTable::kMaxWidth)
      return State::Damaged;
    table = PackedTable(offset, rows, widths);
    offset = table.end();
  }
  uint32_t checksum = checksum32({bytes.data(), in.position()});
  bool intact = in.u32("a checksum") == checksum && !fault;
  bool tables_fill_section = offset == section_.stored().size();
  if (!intact || !tables_fill_section || !has_consistent_tables())
    return State::Damaged;
  return stored_file_checksum == file_checksum ? State::Usable : State::Stale;
}

bool IndexView::has_consistent_tables() const {
  auto is_map_of_guids = [&](format::IndexTable buckets) {
    return tables_[buckets].rows() ==
           format::bucket_count_for(tables_[format::entries_of(buckets)].rows()) + 1;
  };
  if (!is_map_of_guids(format::kNameBuckets) || !is_map_of_guids(format::kSymbolBuckets) ||
      (has_bases() && !is_map_of_guids(format::kBaseBuckets)))
    return false;
  if (has_groups())
    return functions_per_row_ == format::kContextsPerGroup &&
           tables_[format::kFunctionTable].rows() == format::group_count_for(function_count());
  return nested_functions_ <= function_count() && is_map_of_guids(format::kFunctionBuckets) &&
         tables_[format::kFunctionEntries].rows() == function_count();
}

Result<Row> IndexView::row(PackedTable::RowReader &reader, uint64_t number) const {
  if (std::optional<Row> found = reader.row(number))
    return *found;
  return section_.error(ErrorCode::Malformed, reader.offset(),
                        "expected an index block that matches its checksum");
}

Result<Row> IndexView::row(format::IndexTable table, uint64_t number) const {
  PackedTable::RowReader reader(tables_[table], section_.file(), section_.stored());
  return row(reader, number);
}

Result<void> IndexView::for_each_entry(format::IndexTable buckets, uint64_t bucket,
                                       llvm::function_ref<Result<void>(const Row &)> visit) const {
  PackedTable::RowReader starts(tables_[buckets], section_.file(), section_.stored());
  PackedTable::RowReader entries(tables_[format::entries_of(buckets)], section_.file(),
                                 section_.stored());
  SPROF_TRY(Row begin, row(starts, bucket));
  SPROF_TRY(Row end, row(starts, bucket + 1));
  for (uint64_t number = begin[0]; number < end[0]; number++) {
    SPROF_TRY(Row entry, row(entries, number));
    SPROF_CHECK(visit(entry));
  }
  return {};
}

Result<void> IndexView::search(format::IndexTable buckets, Guid guid,
                               llvm::function_ref<Result<void>(uint64_t)> candidate) const {
  uint64_t bucket = format::bucket_of(guid, tables_[buckets].rows() - 1);
  return for_each_entry(buckets, bucket, [&](const Row &entry) {
    uint64_t fingerprint = entry[0];
    uint64_t value = entry[1];
    return fingerprint == format::fingerprint_of(guid, buckets) ? candidate(value) : Result<void>();
  });
}

} // namespace sprof
