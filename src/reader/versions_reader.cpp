#include "reader/versions_reader.h"

#include "format/section_table.h"
#include "profile/versions.h"
#include "reader/own_header.h"
#include "reader/record_decoder.h"
#include "reader/table_decoder.h"

#include <optional>

namespace sprof {
namespace {

using namespace format;

constexpr std::string_view kLabel = "SprofVersionsSection";
/// A context of one frame, an empty record and its metadata.
constexpr size_t kMinVersionBytes = 14;

// Decodes one version into `builder`, from the front of `in`. `context` is its function's key.
void decode_version(Cursor &in, const Grammar &grammar, std::span<const Frame> context,
                    VersionedBuilder &builder, Fault &fault) {
  const char *start = in.position();
  std::vector<Frame> frames;
  decode_context(in, grammar, frames);
  if (!std::ranges::equal(frames, context))
    in.fail(start, "a version of the function that the directory names");
  builder.start(context.back().name, context.first(context.size() - 1));
  auto rest = [&] { return std::string_view(in.position(), in.remaining()); };
  auto skip = [&](Decoded decoded) {
    if (fault || NameId{decoded.key} != context.back().name)
      in.fail(in.position(), "the name that ends the version's context");
    else
      in.take(decoded.size, "a version");
  };
  if (!fault)
    skip(decode_record(rest(), grammar, /*composite=*/false, draft_of(builder), fault));
  if (!fault)
    skip(apply_metadata(rest(), grammar, draft_of(builder), fault));
}

} // namespace

void VersionsReader::open(uint64_t flags, bool is_only, const Grammar &grammar,
                          uint64_t &inflated) {
  grammar_ = grammar;
  grammar_.context_keys = false;
  grammar_.vtables = grammar_.checksums = grammar_.attributes = true;
  opened_ = open_parts(flags, is_only, inflated);
  if (!opened_)
    header_ = {};
  grammar_.name_count = size();
}

Result<void> VersionsReader::open_parts(uint64_t flags, bool is_only, uint64_t &inflated) {
  SPROF_TRY(header_, read_own_header<VersionsHeader>(section_, flags & ~kCompressedParts, is_only));

  Fault fault;
  Cursor in(section_.stored().substr(sizeof(VersionsHeader)), fault);
  const char *tables = in.position();
  in.take(header_.functions * sizeof(VersionsRow), "the directory");
  in.take(header_.pieces * sizeof(PieceRow), "the pieces");
  std::string_view names = in.take(header_.stored_name_bytes, "the names");
  SPROF_CHECK(section_.status(fault));
  tables_ = {tables, in.position()};

  const InputFile &file = section_.file();
  auto open_part = [&](SectionBytes &part, Holds holds) {
    if (flags == kCompressedParts && part.size() != 0)
      return part.open_compressed(grammar_.limits, inflated, holds);
    return part.count_if_unpacked(grammar_.limits, inflated, holds);
  };
  name_bytes_ = std::make_unique<SectionBytes>(file, kLabel, names);
  entries_ = std::make_unique<SectionBytes>(file, kLabel, in.take(in.remaining(), "the entries"));
  SPROF_CHECK(open_part(*name_bytes_, Holds::Names));
  SPROF_CHECK(open_part(*entries_, Holds::Records));
  entries_->use_pieces(header_.inflated_piece_bytes,
                       [this](uint64_t number) { return piece(number); });

  // Callers make arrays with an element for each name, before any name has been verified.
  if (header_.names > name_bytes_->size())
    return error("expected no more names than the name table has bytes");
  SPROF_CHECK(name_bytes_->check_entries(header_.names, 0));
  using Form = NameSection::Form;
  names_ = std::make_unique<NameSection>(
      *name_bytes_, visible_names_.has_text() ? Form::BareStrings : Form::BareGuids,
      grammar_.limits);
  return names_->open(nullptr);
}

VersionsRow VersionsReader::row(size_t position) const {
  return load<VersionsRow>(&tables_[position * sizeof(VersionsRow)]);
}

Result<Piece> VersionsReader::piece(uint64_t number) const {
  if (number >= header_.pieces)
    return error("expected a row for each piece");
  auto stored = load<PieceRow>(
      &tables_[(header_.functions * sizeof(VersionsRow)) + (number * sizeof(PieceRow))]);
  return Piece{{stored.offset, stored.size}, stored.inflated_checksum};
}

Result<void> VersionsReader::read_tables() const {
  SPROF_CHECK(opened_);
  if (checksum32(tables_) != header_.tables_checksum)
    return error("expected a directory and names that match their checksum");
  functions_.clear();
  uint64_t end = 0;
  for (size_t position = 0; position < header_.functions; position++) {
    VersionsRow next = row(position);
    if (next.entry_end <= end || (position != 0 && next.function <= index_of(functions_.back())))
      return error("expected a directory in rising order");
    functions_.push_back(FunctionIndex{next.function});
    end = next.entry_end;
  }
  if (end != entries_->size())
    return error("expected a directory that lists every entry");
  SPROF_CHECK(names_->scan());
  if (names_->size() != header_.names)
    return error("expected as many names as the header counts");
  return {};
}

Result<std::span<const FunctionIndex>> VersionsReader::functions() const {
  SPROF_CHECK(tables_read_.run([&] { return read_tables(); }));
  return std::span<const FunctionIndex>(functions_);
}

Result<Name> VersionsReader::fetch(NameId id) const {
  if (index_of(id) < visible_names_.size())
    return visible_names_.fetch(id);
  SPROF_CHECK(functions());
  return names_->fetch(NameId{index_of(id) - visible_names_.size()});
}

Name VersionsReader::operator[](NameId id) const {
  if (index_of(id) < visible_names_.size())
    return visible_names_[id];
  Result<Name> name = fetch(id);
  return name ? *name : Name();
}

Result<void> VersionsReader::read(size_t position, NameId name, std::span<const Frame> callers,
                                  const VersionVisitor &visit) const {
  std::vector<Frame> context(callers.begin(), callers.end());
  context.push_back({name, {}});
  uint64_t begin = position == 0 ? 0 : row(position - 1).entry_end;
  Result<void> visited;
  auto decode_entry = [&](std::string_view bytes, Fault &fault) {
    Cursor in(bytes, fault);
    if (checksum32(bytes) != row(position).entry_checksum)
      in.fail(bytes.data(), "an entry that matches its checksum");
    uint32_t count = in.count(kMinVersionBytes, "the number of versions");
    if (count == 0)
      in.fail(bytes.data(), "at least one version");
    visited = entries_->check_entries(count, begin);
    VersionedBuilder builder;
    std::optional<uint64_t> previous;
    for (; count != 0 && visited; count--) {
      const char *start = in.position();
      decode_version(in, grammar_, context, builder, fault);
      if (fault)
        return;
      Function version = builder.finish();
      if (previous >= version.root().checksum())
        return in.fail(start, "versions in the order of their checksums");
      previous = version.root().checksum();
      visited = visit(version);
    }
    if (visited)
      in.expect_end("the end of the entry");
  };
  SPROF_CHECK(entries_->decode({begin, row(position).entry_end - begin}, decode_entry));
  return visited;
}

bool is_record_of(Function record, Function derived, const Grammar &grammar) {
  auto same_node = [&](Node a, Node b) {
    bool has_metadata = a.index() == 0 || !grammar.context_keys;
    return call_of(a) == call_of(b) && a.total() == b.total() &&
           a.inlinees().size() == b.inlinees().size() && std::ranges::equal(a.lines(), b.lines()) &&
           std::ranges::equal(a.targets(), b.targets()) &&
           std::ranges::equal(a.vtables(), b.vtables()) &&
           (!has_metadata || a.attributes() == b.attributes()) &&
           (!has_metadata || !grammar.checksums || a.checksum() == b.checksum());
  };
  return record.head() == derived.head() &&
         std::ranges::equal(record.nodes(), derived.nodes(), same_node);
}

} // namespace sprof
