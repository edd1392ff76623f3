#include "writer/versions_writer.h"

#include "format/section_table.h"
#include "format/versions_section.h"
#include "profile/batch.h"
#include "support/io/codec.h"
#include "support/parallel.h"
#include "writer/compression.h"
#include "writer/record_encoder.h"
#include "writer/table_encoder.h"

namespace sprof {
namespace {

using namespace format;

constexpr OptionalFields kAllFields = {
    .vtables = true, .checksums = true, .attributes = true, .inlinee_metadata = true};

/// The entries of some functions, and their rows of the directory.
struct Entries {
  Bytes bytes;
  std::vector<VersionsRow> rows;
  uint64_t most_versions = 0;

  Result<void> add(const Plan &plan, const VersionedFunction &function, FunctionBuilder &scratch) {
    Bytes versions;
    uint64_t count = 0;
    SPROF_CHECK(plan.source.read_versions(function.entry.index, scratch, [&](Function version) {
      uint32_t name = plan.rank(version.name());
      const Frame itself[] = {{NameId{name}, {}}};
      encode_context(plan.contexts.empty() ? std::span<const Frame>(itself)
                                           : plan.contexts[function.entry.key],
                     versions);
      encode_record(plan, kAllFields, version, name, versions);
      encode_metadata(plan, kAllFields, version, name, versions);
      count++;
      return Result<void>();
    }));
    size_t begin = bytes.size();
    bytes.put_uleb(count);
    bytes.put(versions.view());
    rows.push_back({function.row, checksum32(bytes.view().substr(begin)), bytes.size()});
    most_versions = std::max(most_versions, count);
    return {};
  }

  void append(const Entries &more) {
    for (VersionsRow row : more.rows) {
      row.entry_end += bytes.size();
      rows.push_back(row);
    }
    bytes.put(more.bytes.view());
    most_versions = std::max(most_versions, more.most_versions);
  }
};

Result<Entries> encode_entries(const Plan &plan, std::span<const VersionedFunction> functions) {
  size_t tasks = (functions.size() + kFunctionsPerTask - 1) / kFunctionsPerTask;
  std::vector<PerWorker<Entries>> batches(worker_count(tasks, plan.options.threads));
  Entries all;
  SPROF_CHECK(parallel_ordered(
      tasks, plan.options.threads,
      [&](size_t task, unsigned worker) -> Result<void> {
        Entries &batch = batches[worker];
        batch = {};
        FunctionBuilder scratch;
        size_t end = std::min((task + 1) * kFunctionsPerTask, functions.size());
        for (size_t i = task * kFunctionsPerTask; i < end; i++)
          SPROF_CHECK(batch.add(plan, functions[i], scratch));
        return {};
      },
      [&](size_t, unsigned worker) {
        all.append(batches[worker]);
        return Result<void>();
      }));
  return all;
}

Bytes encode_names(std::span<const Name> names, bool md5) {
  Bytes out;
  if (md5)
    for (Name name : names)
      out.put_u64(static_cast<uint64_t>(name.guid()));
  else
    encode_strings(names, out);
  return out;
}

} // namespace

Result<EncodedVersions> encode_versions(const Plan &plan,
                                        std::span<const VersionedFunction> functions, bool md5,
                                        Compression codec) {
  SPROF_TRY(Entries entries, encode_entries(plan, functions));
  Bytes names = encode_names(plan.hidden_names, md5);
  EncodedVersions encoded;
  encoded.inflation = counted_inflation(names.size(), Holds::Names) +
                      counted_inflation(entries.bytes.size(), Holds::Records);
  encoded.longest_list = std::max<uint64_t>(plan.hidden_names.size(), entries.most_versions);

  SectionPieces pieces;
  if (codec != Compression::None) {
    unsigned threads = plan.options.threads;
    SPROF_CHECK(compress_section(names, kNames, codec, /*seekable=*/true, threads));
    SPROF_TRY(pieces,
              compress_section(entries.bytes, kVersions, codec, /*seekable=*/true, threads));
  }
  Bytes tables;
  for (const VersionsRow &row : entries.rows)
    tables.put(stored_bytes(row));
  for (const Piece &piece : pieces.pieces)
    tables.put(stored_bytes(PieceRow{piece.stored.offset, static_cast<uint32_t>(piece.stored.size),
                                     piece.inflated_checksum}));
  tables.put(names.view());

  VersionsHeader header = {.functions = static_cast<uint32_t>(entries.rows.size()),
                           .names = static_cast<uint32_t>(plan.hidden_names.size()),
                           .pieces = static_cast<uint32_t>(pieces.pieces.size()),
                           .stored_name_bytes = names.size(),
                           .inflated_piece_bytes = pieces.inflated_piece_bytes,
                           .tables_checksum = checksum32(tables.view())};
  header.header_checksum = header_checksum_of(header);
  for (std::string_view part : {stored_bytes(header), tables.view(), entries.bytes.view()})
    encoded.payload.put(part);
  return encoded;
}

} // namespace sprof
