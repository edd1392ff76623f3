#include "reader/directory.h"

#include "support/parallel.h"

namespace sprof {
namespace {

constexpr const char *kKnownKey = "a key that is in the name or context table";

} // namespace

Directory::Directory(const BinaryFile &file)
    : file_(file), finder_([this] { return size(); },
                           [this](uint32_t function) {
                             return file_.name_table()[NameId{place_of(entries_[function]).name}];
                           }) {}

uint32_t Directory::key_count() const {
  return file_.grammar.context_keys ? static_cast<uint32_t>(contexts_.size())
                                    : file_.grammar.name_count;
}

Result<void> Directory::read(bool skip_flat, unsigned threads,
                             std::atomic<uint64_t> &records_decoded) {
  // A section that is one stream takes one thread, so the two large ones are inflated side by side.
  const SectionBytes &first_records = file_.sections[file_.parts[0].section];
  if (file_.index() == nullptr && first_records.stored().size() > 1 << 18 &&
      first_records.codec() != Compression::None && threads > 1)
    SPROF_CHECK(parallel_for(2, threads, [&](size_t task, unsigned) -> Result<void> {
      SPROF_CHECK((task == 0 ? file_.name_table().bytes() : first_records).all());
      return {};
    }));
  SPROF_CHECK(file_.name_table().scan(threads));
  if (file_.grammar.context_keys)
    SPROF_CHECK(read_contexts());

  for (const BinaryFile::Part &part : file_.parts) {
    if (part.flat && skip_flat)
      continue;
    size_t first = entries_.size();
    if (part.offsets != nullptr) {
      SPROF_CHECK(read_offsets(part));
      SPROF_CHECK(measure_records(part, std::span(entries_).subspan(first)));
    } else {
      SPROF_CHECK(scan_records(part));
      records_decoded += entries_.size() - first;
    }
  }
  auto order = [&](const Entry &entry) {
    return std::tuple(identity(entry.key), entry.section, entry.record.offset);
  };
  if (file_.grammar.context_keys && !std::ranges::is_sorted(entries_, {}, order))
    std::ranges::sort(entries_, {}, order);
  set_repeats_aside();
  return {};
}

Result<void> Directory::read_contexts() {
  const SectionBytes &section = *file_.contexts;
  SPROF_TRY(std::string_view bytes, section.all());
  Fault fault;
  Cursor in(bytes, fault);
  contexts_.resize(in.count(4, "the number of contexts"));
  std::vector<Frame> frames;
  std::vector<Frame> previous;
  bool ordered = true;
  for (uint32_t id = 0; id < contexts_.size(); id++) {
    uint64_t offset = section.offset_of(in.position());
    decode_context(in, file_.grammar, frames);
    contexts_[id] = {
        {offset, section.offset_of(in.position()) - offset}, index_of(frames.back().name), id};
    ordered &= previous < frames;
    std::swap(previous, frames);
  }
  in.expect_end("the end of the contexts");
  if (fault || ordered)
    return section.status(fault);

  std::vector<std::pair<std::vector<Frame>, uint32_t>> sorted(contexts_.size());
  for (uint32_t id = 0; id < contexts_.size(); id++) {
    Cursor context(bytes.substr(contexts_[id].bytes.offset), fault);
    decode_context(context, file_.grammar, sorted[id].first);
    sorted[id].second = id;
  }
  std::ranges::sort(sorted);
  for (uint32_t at = 0, rank = 0; at < sorted.size(); at++) {
    rank = sorted[at].first == sorted[rank].first ? rank : at;
    contexts_[sorted[at].second].rank = rank;
  }
  return {};
}

//   offsets   = uleb n, n x {uleb key, uleb offset}
//   Eytzinger = u32 offset for each name of the part's span of the name table
Result<void> Directory::read_offsets(const BinaryFile::Part &part) {
  SPROF_TRY(std::string_view bytes, part.offsets->all());
  uint64_t records_size = file_.sections[part.section].size();
  Fault fault;
  Cursor in(bytes, fault);
  const std::array<uint32_t, 3> &spans = file_.name_table().spans();
  uint32_t first_key = part.flat ? spans[0] : 0;
  uint32_t count = part.eytzinger ? spans[part.flat] : in.count(2, "the number of offsets");
  if (part.eytzinger && (file_.grammar.context_keys || uint64_t{count} * 4 != bytes.size()))
    in.fail(bytes.data(), "an Eytzinger table with an offset for each name of its span");
  SPROF_CHECK(part.offsets->status(fault));

  uint32_t keys = key_count();
  Entry *entry = entries_.claim(count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t key = part.eytzinger ? first_key + i : in.index(keys, kKnownKey);
    const char *start = in.position();
    uint64_t offset = part.eytzinger ? in.u32("an offset") : in.uleb("an offset");
    if (part.eytzinger && offset == ~uint32_t{0})
      continue;
    if (offset >= records_size)
      in.fail(start, "an offset within the records section");
    *entry++ = {{offset, 0}, key, part.section};
  }
  entries_.set_end(entry);
  in.expect_end("the end of the offset table");
  return part.offsets->status(fault);
}

// A record ends where the next begins. Since each must then fill its range exactly, the table is
// known to list every record once.
Result<void> Directory::measure_records(const BinaryFile::Part &part,
                                        std::span<Entry> entries) const {
  const SectionBytes &records = file_.sections[part.section];
  std::vector<std::pair<uint64_t, size_t>> order;
  if (!std::ranges::is_sorted(entries, {},
                              [](const Entry &entry) { return entry.record.offset; })) {
    order.reserve(entries.size());
    for (const Entry &entry : entries)
      order.emplace_back(entry.record.offset, order.size());
    std::ranges::sort(order);
  }
  uint64_t end = records.size();
  for (size_t i = entries.size(); i-- > 0;) {
    format::Range &record = entries[order.empty() ? i : order[i].second].record;
    if (record.offset == end)
      return records.error(ErrorCode::Malformed, end, "two entries of the offset table point here");
    record.size = std::exchange(end, record.offset) - record.offset;
  }
  if (end != 0)
    return records.error(ErrorCode::Malformed, 0, "expected a record that the offset table lists");
  return {};
}

Result<void> Directory::scan_records(const BinaryFile::Part &part) {
  const SectionBytes &records = file_.sections[part.section];
  SPROF_TRY(std::string_view bytes, records.all());
  FunctionBuilder scratch;
  Fault fault;
  for (uint64_t offset = 0; offset < bytes.size() && !fault;) {
    scratch.start({});
    Decoded decoded =
        decode_record(bytes.substr(offset), file_.grammar, part.composite, scratch.draft(), fault);
    if (!fault && decoded.key >= key_count())
      fault = {&bytes[offset], kKnownKey};
    entries_.push_back({{offset, decoded.size}, decoded.key, part.section});
    offset += decoded.size;
  }
  return records.status(fault);
}

void Directory::set_repeats_aside() {
  std::vector<bool> seen(key_count());
  Entry *kept = entries_.begin();
  for (const Entry &entry : entries_) {
    if (seen[identity(entry.key)])
      repeats_.emplace(identity(entry.key), entry);
    else
      *kept++ = entry;
    seen[identity(entry.key)] = true;
  }
  entries_.set_end(kept);
}

Result<void> Directory::locate_metadata() const {
  if (file_.metadata == nullptr)
    return {};
  return metadata_located_.run([&]() -> Result<void> {
    SPROF_TRY(std::string_view bytes, file_.metadata->all());
    Buffer<uint32_t> function_of;
    function_of.assign(key_count(), size());
    for (uint32_t function = 0; function < size(); function++)
      function_of[identity(entries_[function].key)] = function;
    // The extra element takes the entries of functions that have no record.
    metadata_.assign(size() + 1, {});
    Fault fault;
    for (uint64_t offset = 0; offset < bytes.size();) {
      Decoded decoded = skip_metadata(bytes.substr(offset), file_.grammar, fault);
      if (!fault && decoded.key >= key_count())
        fault = {&bytes[offset], kKnownKey};
      SPROF_CHECK(file_.metadata->status(fault));
      metadata_[function_of[identity(decoded.key)]] = {offset, decoded.size};
      offset += decoded.size;
    }
    return {};
  });
}

format::RecordPlace Directory::place_of(const Entry &entry) const {
  if (!file_.grammar.context_keys)
    return {.name = entry.key, .section = entry.section, .record = entry.record};
  const Context &context = contexts_[entry.key];
  return {context.name, entry.key, entry.section, entry.record, {}, context.bytes};
}

format::RecordPlace Directory::place(uint32_t function) const {
  format::RecordPlace place = place_of(entries_[function]);
  if (metadata_located_.succeeded())
    place.metadata = metadata_[function];
  return place;
}

std::vector<format::RecordPlace> Directory::repeats(uint32_t function) const {
  std::vector<format::RecordPlace> places;
  for (auto [entry, end] = repeats_.equal_range(identity(entries_[function].key)); entry != end;
       ++entry)
    places.push_back(place_of(entry->second));
  return places;
}

} // namespace sprof
