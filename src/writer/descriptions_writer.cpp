#include "writer/descriptions_writer.h"

#include "format/descriptions_section.h"
#include "support/containers/runs.h"
#include "support/parallel.h"

#include <limits>

namespace sprof {
namespace {

using namespace format;
using Entries = std::span<const Plan::Description>;

/// A piece ends with the name that brings its descriptions to this size. It is deflate's window, so
/// a larger piece would compress little better and make each look-up slower.
constexpr size_t kPieceBytes = 32 << 10;
/// Leaves room in a row's 32 bits for what deflate adds to bytes that it cannot shrink.
constexpr size_t kMaxPieceBytes = std::numeric_limits<int32_t>::max();

uint32_t rank_of(const Plan &plan, const Plan::Description &entry) {
  return plan.rank(entry.body.key.name);
}

std::vector<Entries> cut_into_pieces(const Plan &plan) {
  std::vector<Entries> pieces;
  size_t filled = kPieceBytes;
  auto rank = [&](const Plan::Description &entry) { return rank_of(plan, entry); };
  for_each_run(plan.descriptions, rank, [&](Entries named) {
    if (filled >= kPieceBytes) {
      pieces.push_back(named);
      filled = 0;
    } else {
      pieces.back() = {pieces.back().begin(), named.end()};
    }
    for (const Plan::Description &entry : named)
      filled += entry.body.description.size();
  });
  return pieces;
}

// reader/descriptions_reader.cpp has the layout.
Bytes encode_entries(const Plan &plan, Entries entries) {
  Bytes out;
  uint32_t previous = rank_of(plan, entries[0]);
  for (const Plan::Description &entry : entries) {
    out.put_uleb(rank_of(plan, entry) - previous);
    previous = rank_of(plan, entry);
  }
  for (const Plan::Description &entry : entries)
    out.put_uleb(entry.body.description.size() << 1 | (entry.is_sole ? kSoleDescription : 0));
  for (const Plan::Description &entry : entries)
    if (plan.source.traits().probe_based && !entry.is_sole)
      out.put_u64(entry.body.key.checksum);
  for (const Plan::Description &entry : entries)
    out.put(entry.body.description);
  return out;
}

struct PieceEncoder {
  Compressor compressor{Compression::Zlib};
  DescriptionsPiece row;
  Bytes stored;

  Result<void> encode(const Plan &plan, Entries entries) {
    Bytes inflated = encode_entries(plan, entries);
    if (inflated.size() > kMaxPieceBytes)
      return Error{ErrorCode::Unsupported,
                   "the descriptions of " +
                       plan.source.names()[entries.back().body.key.name].str() +
                       " take 2 GB or more, which no file can hold"};
    stored.clear();
    compressor.add_piece(inflated.view(), stored);
    row = {.first_name = rank_of(plan, entries[0]),
           .entries = static_cast<uint32_t>(entries.size()),
           .stored_size = static_cast<uint32_t>(stored.size()),
           .inflated_size = static_cast<uint32_t>(inflated.size()),
           .inflated_checksum = checksum32(inflated.view())};
    return {};
  }
};

} // namespace

Result<EncodedDescriptions> encode_descriptions(const Plan &plan) {
  std::vector<Entries> pieces = cut_into_pieces(plan);
  std::vector<PerWorker<PieceEncoder>> encoders(worker_count(pieces.size(), plan.options.threads));
  EncodedDescriptions encoded;
  Bytes table;
  Bytes stored;
  SPROF_CHECK(parallel_ordered(
      pieces.size(), plan.options.threads,
      [&](size_t number, unsigned worker) { return encoders[worker].encode(plan, pieces[number]); },
      [&](size_t, unsigned worker) {
        table.put(stored_bytes(encoders[worker].row));
        stored.put(encoders[worker].stored.view());
        encoded.inflated_bytes += encoders[worker].row.inflated_size;
        return Result<void>();
      }));

  DescriptionsHeader header = {.pieces = static_cast<uint32_t>(pieces.size()),
                               .table_checksum = checksum32(table.view())};
  header.header_checksum = header_checksum_of(header);
  for (std::string_view part : {stored_bytes(header), table.view(), stored.view()})
    encoded.payload.put(part);
  return encoded;
}

} // namespace sprof
