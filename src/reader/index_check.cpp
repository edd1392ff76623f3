#include "reader/index_check.h"

#include "format/section_table.h"

namespace sprof {

Result<void> check_index(const BinaryFile &file, const Directory &directory,
                         std::span<const Section> sections, unsigned threads) {
  const IndexView &index = *file.index();
  format::IndexContents contents;
  contents.version = index.version();
  contents.has_groups = index.has_groups();
  contents.file_checksum = file.file_checksum;
  contents.functions.reserve(directory.size());
  for (uint32_t function = 0; function < directory.size(); function++) {
    contents.functions.push_back(directory.place(function));
    if (file.grammar.context_keys && contents.functions.back().context_id != function)
      return index.section().error(ErrorCode::Malformed, 0,
                                   "expected no index, since the contexts are out of order");
    contents.nested_functions += !file.record_section_at(contents.functions.back().section)->flat;
  }
  if (contents.has_groups &&
      !format::can_group(contents.functions, file.record_sections[0].offsets->size()))
    return index.section().error(
        ErrorCode::Malformed, 0,
        "expected an index without groups, since the records are not in context order");
  const NameSection &table = file.name_table();
  SPROF_TRY(contents.name_guids, table.guids(threads));
  if (table.has_text())
    contents.name_at = [&](uint32_t id) { return table[NameId{id}]; };
  for (uint32_t id = 0; table.has_text() && id < table.size(); id += format::kNamesPerStart)
    contents.name_starts.push_back(table.offset_of(id));
  if (file.symbols && file.symbols->has_text()) {
    SPROF_TRY(contents.symbol_guids, file.symbols->guids(threads));
    for (uint32_t id = 0; id < file.symbols->size(); id++)
      contents.symbol_offsets.push_back(file.symbols->offset_of(id));
  }
  for (size_t at = 0; at < sections.size(); at++) {
    if (sections[at].type != format::kIndex) {
      SPROF_TRY(contents.sections.emplace_back(), file.sections[at].checked_pieces(threads));
    }
  }

  Bytes expected = format::encode_index(contents);
  std::string_view stored = index.section().stored();
  if (stored == expected.view())
    return {};
  return index.section().error(
      ErrorCode::Malformed,
      static_cast<uint64_t>(std::ranges::mismatch(stored, expected).in1 - stored.begin()),
      "expected an index that agrees with the contents; rewriting the profile makes a new one");
}

} // namespace sprof
