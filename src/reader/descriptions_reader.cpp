// An inflated piece of n entries holds each field of all of them together, since like bytes
// compress better side by side:
//
//   n x uleb   the step from the name before, or from the row's first name
//   n x uleb   the description's size x 2, plus kSoleDescription
//   u64        a checksum for each entry that is not sole, in a probe-based profile
//   the descriptions
#include "reader/descriptions_reader.h"

#include "profile/line_checksum.h"
#include "reader/own_header.h"

#include <algorithm>

namespace sprof {
namespace {

using namespace format;

/// A step, a size, and one byte of description.
constexpr uint64_t kMinEntryBytes = 3;

} // namespace

Result<void> DescriptionsReader::read_table() const {
  SPROF_TRY(DescriptionsHeader header,
            read_own_header<DescriptionsHeader>(section_, setting_.flags, setting_.is_only));
  Fault fault;
  Cursor in(section_.stored().substr(sizeof header), fault);
  std::string_view table = in.take(header.pieces * sizeof(DescriptionsPiece), "the table");
  if (checksum32(table) != header.table_checksum)
    in.fail(table.data(), "a table that matches its checksum");
  SPROF_CHECK(section_.status(fault));

  pieces_ = std::vector<Piece>(header.pieces);
  uint64_t inflated_bytes = 0;
  uint64_t entries = 0;
  for (size_t number = 0; number < pieces_.size(); number++) {
    const char *at = &table[number * sizeof(DescriptionsPiece)];
    auto row = load<DescriptionsPiece>(at);
    bool is_in_order = number == 0 || pieces_[number - 1].row.first_name < row.first_name;
    if (!is_in_order || row.first_name >= setting_.name_count)
      in.fail(at, "pieces in the order of the file's names");
    if (row.entries == 0 || row.entries * kMinEntryBytes > row.inflated_size)
      in.fail(at, "a number of entries that fits the piece");
    pieces_[number].row = row;
    pieces_[number].stored = in.take(row.stored_size, "a piece");
    inflated_bytes += row.inflated_size;
    entries += row.entries;
  }
  SPROF_CHECK(section_.status(fault));
  uint64_t inflated = setting_.inflated;
  SPROF_CHECK(section_.count_inflated(inflated_bytes, setting_.limits, inflated, Holds::Records));
  return section_.check_entries(entries, sizeof header);
}

Result<void> DescriptionsReader::load_piece(size_t number) const {
  Piece &piece = pieces_[number];
  Bytes stored;
  stored.resize(piece.stored.size());
  section_.file().copy(section_.stored(), piece.stored, stored.data());
  piece.inflated.resize(piece.row.inflated_size);
  if (!Decompressor().inflate_piece(Compression::Zlib, stored, piece.inflated) ||
      checksum32(piece.inflated.view()) != piece.row.inflated_checksum)
    return error(piece, "expected a compressed piece that matches its checksum");
  Fault fault;
  Cursor in(piece.inflated.view(), fault);
  decode_entries(in, number);
  if (!fault)
    return {};
  return error(piece, std::string("expected ") + fault.expected + " at byte " +
                          std::to_string(fault.at - piece.inflated.data()) + " of this piece");
}

void DescriptionsReader::decode_entries(Cursor &in, size_t number) const {
  Piece &piece = pieces_[number];
  std::vector<Entry> &entries = piece.entries;
  entries.resize(piece.row.entries);
  uint32_t name = piece.row.first_name;
  uint32_t names_end =
      number + 1 < pieces_.size() ? pieces_[number + 1].row.first_name : setting_.name_count;
  for (Entry &entry : entries) {
    name += in.small_index(names_end - name, "a name that belongs in the piece");
    entry.name = NameId{name};
  }
  std::vector<uint64_t> sizes;
  sizes.reserve(entries.size());
  for (Entry &entry : entries) {
    uint64_t size_and_flag = in.small_uleb("a description's size");
    entry.is_sole = (size_and_flag & kSoleDescription) != 0;
    sizes.push_back(size_and_flag >> 1);
  }
  for (Entry &entry : entries)
    if (setting_.probe_based && !entry.is_sole)
      entry.checksum = in.u64("a checksum");

  for (size_t i = 0; i < entries.size(); i++) {
    const char *start = in.position();
    Entry &entry = entries[i];
    entry.description = in.take(sizes[i], "a description");
    if (entry.description.empty())
      return in.fail(start, "a description");
    if (!setting_.probe_based)
      entry.checksum = line_checksum_of(entry.description);
    if (!entry.is_sole && entry.checksum == 0)
      return in.fail(start, "a description whose checksum is not 0");
    if (i == 0 || entries[i - 1].name != entry.name)
      continue;
    if (entry.is_sole || entries[i - 1].is_sole || entry.checksum <= entries[i - 1].checksum)
      return in.fail(start, "one description for a name, or several by rising checksum");
  }
  in.expect_end("the end of the descriptions");
}

Result<std::span<const DescriptionsReader::Entry>>
DescriptionsReader::entries_in(size_t number) const {
  SPROF_CHECK(pieces_[number].loaded.run([&] { return load_piece(number); }));
  return std::span<const Entry>(pieces_[number].entries);
}

Result<std::span<const DescriptionsReader::Entry>>
DescriptionsReader::entries_of(NameId name) const {
  SPROF_CHECK(table_read_.run([&] { return read_table(); }));
  auto next = std::ranges::upper_bound(pieces_, index_of(name), {},
                                       [](const Piece &piece) { return piece.row.first_name; });
  if (next == pieces_.begin())
    return std::span<const Entry>();
  SPROF_TRY(std::span<const Entry> entries,
            entries_in(static_cast<size_t>(next - pieces_.begin()) - 1));
  auto named = std::ranges::equal_range(entries, name, {}, &Entry::name);
  return std::span<const Entry>(named.begin(), named.end());
}

Result<std::string_view> DescriptionsReader::find(BodyKey body) const {
  if (body.checksum == 0)
    return std::string_view();
  SPROF_TRY(std::span<const Entry> entries, entries_of(body.name));
  if (!entries.empty() && entries[0].checksum == 0)
    return entries[0].description;
  auto found = std::ranges::lower_bound(entries, body.checksum, {}, &Entry::checksum);
  return found != entries.end() && found->checksum == body.checksum ? found->description
                                                                    : std::string_view();
}

Result<void> DescriptionsReader::set_line_checksums(detail::Draft &draft) const {
  for (uint32_t node = 0; node < draft.nodes.size(); node++) {
    SPROF_TRY(std::span<const Entry> entries, entries_of(draft.nodes[node].name));
    if (!entries.empty() && entries[0].is_sole)
      draft.extra(node).checksum = entries[0].checksum;
  }
  return {};
}

Result<void> DescriptionsReader::check_entry(const Entry &entry, std::span<const BodyKey> bodies,
                                             bool is_whole, const Piece &piece) const {
  // Only in a line profile does a node with no checksum keep an entry from being sole.
  uint64_t least_checksum = setting_.probe_based ? 1 : 0;
  std::span named(std::ranges::lower_bound(bodies, BodyKey{entry.name, least_checksum}),
                  std::ranges::upper_bound(bodies, entry.name, {}, &BodyKey::name));
  bool is_used = entry.checksum == 0
                     ? !named.empty()
                     : std::ranges::binary_search(named, entry.checksum, {}, &BodyKey::checksum);
  std::string name = "name number " + std::to_string(index_of(entry.name));
  if (!is_used && is_whole)
    return error(piece, "expected a node with the checksum of each description of " + name);
  if (entry.is_sole && named.size() > 1)
    return error(piece, "expected one checksum in all the nodes of " + name);
  return {};
}

Result<void> DescriptionsReader::check(std::span<const BodyKey> bodies, bool is_whole) const {
  SPROF_CHECK(table_read_.run([&] { return read_table(); }));
  for (size_t number = 0; number < pieces_.size(); number++) {
    SPROF_TRY(std::span<const Entry> entries, entries_in(number));
    for (const Entry &entry : entries)
      SPROF_CHECK(check_entry(entry, bodies, is_whole, pieces_[number]));
  }
  return {};
}

Error DescriptionsReader::error(const Piece &piece, std::string what) const {
  return section_.error(ErrorCode::Malformed, section_.offset_of(piece.stored.data()),
                        std::move(what));
}

} // namespace sprof
