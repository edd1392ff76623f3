#include "reader/index_view.h"

namespace sprof {

using format::PackedTable;
using format::Row;

IndexView::IndexView(const SectionBytes &section, uint32_t tie)
    : section_(section), state_(read_header(tie)) {}

IndexView::State IndexView::read_header(uint32_t tie) {
  std::array<char, format::kIndexHeaderBytes> header = {};
  std::string_view stored = section_.stored().substr(0, header.size());
  section_.file().copy(section_.stored(), stored, header.data());
  std::string_view bytes(header.data(), stored.size());
  Fault fault;
  Cursor in(bytes, fault);
  if (in.u32("a version") > format::kIndexVersion)
    return State::Newer;
  uint32_t stored_tie = in.u32("a tie");
  nested_functions_ = in.u32("a count");
  uint64_t offset = format::kIndexHeaderBytes;
  for (PackedTable &table : tables_) {
    uint32_t rows = in.u32("a count");
    PackedTable::Widths widths = {};
    std::ranges::copy(in.take(widths.size(), "widths"), widths.begin());
    if (std::ranges::max(widths) > PackedTable::kMaxWidth)
      return State::Damaged;
    table = PackedTable(offset, rows, widths);
    offset = table.end();
  }
  uint32_t checksum = checksum32({bytes.data(), in.position()});
  if (in.u32("a checksum") != checksum || fault || offset != section_.stored().size() ||
      nested_functions_ > function_count())
    return State::Damaged;
  for (format::IndexTable buckets :
       {format::kFunctionBuckets, format::kNameBuckets, format::kSymbolBuckets})
    if (tables_[buckets].rows() != format::bucket_count_for(tables_[buckets + 1].rows()) + 1)
      return State::Damaged;
  if (tables_[format::kFunctionEntries].rows() != function_count())
    return State::Damaged;
  return stored_tie == tie ? State::Usable : State::LeftOver;
}

Result<Row> IndexView::row(PackedTable::Walker &walker, uint64_t number) const {
  if (std::optional<Row> found = walker.row(number))
    return *found;
  return section_.error(ErrorCode::Malformed, walker.offset(),
                        "expected an index block that matches its checksum");
}

Result<Row> IndexView::row(format::IndexTable table, uint64_t number) const {
  PackedTable::Walker walker(tables_[table], section_.file(), section_.stored());
  return row(walker, number);
}

Result<void> IndexView::search(format::IndexTable buckets, Guid guid,
                               const std::function<Result<void>(uint64_t)> &candidate) const {
  PackedTable::Walker starts(tables_[buckets], section_.file(), section_.stored());
  PackedTable::Walker entries(tables_[buckets + 1], section_.file(), section_.stored());
  uint64_t bucket = format::bucket_of(guid, tables_[buckets].rows() - 1);
  SPROF_TRY(Row begin, row(starts, bucket));
  SPROF_TRY(Row end, row(starts, bucket + 1));
  for (uint64_t number = begin[0]; number < end[0]; number++) {
    SPROF_TRY(Row entry, row(entries, number));
    if (entry[0] == format::fingerprint_of(guid, buckets))
      SPROF_CHECK(candidate(entry[1]));
  }
  return {};
}

} // namespace sprof
