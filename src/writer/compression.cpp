#include "writer/compression.h"

#include "format/section_table.h"
#include "support/hash.h"
#include "support/io/codec.h"
#include "support/parallel.h"

namespace sprof {
namespace {

constexpr size_t kBytesPerTask = 256 << 10;

// The inflated sizes of pieces. Each divides kBytesPerTask.
constexpr size_t kSmallPieceBytes = 16 << 10;
constexpr size_t kMediumPieceBytes = 64 << 10;
constexpr size_t kLargePieceBytes = kBytesPerTask;

/// A module's look-ups would inflate every piece of a name table that is smaller than this.
constexpr size_t kLargeNameTableBytes = 8 << 20;

// Small pieces make look-ups cheap and files larger. They are worth it only for the names of a
// large profile: each function mentions dozens, from all over the table. A module reads few
// records, and never reads part of an offset table.
size_t piece_bytes_for(uint64_t type, size_t section_bytes) {
  if (type == format::kNames || type == format::kSymbols)
    return section_bytes > kLargeNameTableBytes ? kSmallPieceBytes : kLargePieceBytes;
  return type == format::kOffsets ? kLargePieceBytes : kMediumPieceBytes;
}

Result<void> compress_pieces(std::string_view raw, Compression codec, unsigned threads,
                             format::SectionPieces &layout, Bytes &stream) {
  struct CompressorState {
    std::optional<Compressor> compressor;
    Bytes out;
    std::vector<format::Piece> pieces;
  };
  size_t tasks = (raw.size() + kBytesPerTask - 1) / kBytesPerTask;
  std::vector<PerWorker<CompressorState>> workers(worker_count(tasks, threads));
  stream.put(stream_header(codec));
  SPROF_CHECK(parallel_ordered(
      tasks, threads,
      [&](size_t task, unsigned number) {
        CompressorState &worker = workers[number];
        Compressor &compressor =
            worker.compressor ? *worker.compressor : worker.compressor.emplace(codec);
        worker.out.clear();
        worker.pieces.clear();
        std::string_view share = raw.substr(task * kBytesPerTask, kBytesPerTask);
        for (size_t at = 0; at < share.size(); at += layout.inflated_piece_bytes) {
          std::string_view piece = share.substr(at, layout.inflated_piece_bytes);
          size_t begin = worker.out.size();
          compressor.add_piece(piece, worker.out);
          worker.pieces.push_back({{begin, worker.out.size() - begin}, checksum32(piece)});
        }
        return Result<void>();
      },
      [&](size_t, unsigned number) {
        for (format::Piece piece : workers[number].pieces) {
          piece.stored.offset += stream.size();
          layout.pieces.push_back(piece);
        }
        stream.put(workers[number].out.view());
        return Result<void>();
      }));
  stream.put(stream_trailer(codec, raw));
  return {};
}

} // namespace

Result<format::SectionPieces> compress_section(Bytes &contents, uint64_t type, Compression codec,
                                               bool seekable, unsigned threads,
                                               const CompressionCache *cache) {
  format::SectionPieces layout;
  if (contents.empty())
    return layout;
  uint64_t key = 0;
  if (cache != nullptr) {
    key = hash_bytes(contents.view());
    for (uint64_t setting : {type, static_cast<uint64_t>(codec), uint64_t{seekable}})
      key = hash_combine(key, setting);
    if (const CompressionCache::Section *known = cache->find(key)) {
      contents.clear();
      contents.put(known->stored);
      return known->layout;
    }
  }
  Bytes stream;
  if (codec == Compression::Zlib && !seekable) {
    deflate_as_llvm(contents.view(), stream);
  } else {
    layout.inflated_piece_bytes =
        seekable ? piece_bytes_for(type, contents.size()) : kLargePieceBytes;
    SPROF_CHECK(compress_pieces(contents.view(), codec, threads, layout, stream));
  }
  size_t inflated_size = contents.size();
  contents = Bytes();
  contents.put_uleb(inflated_size);
  contents.put_uleb(stream.size());
  contents.put(stream.view());
  if (cache != nullptr)
    cache->keep(key, {std::string(contents.view()), layout});
  return layout;
}

Result<uint64_t> estimate_compressed_size(std::string_view contents, uint64_t type,
                                          Compression codec, unsigned threads) {
  // The parts of a section differ, so the sample is made of short stretches from all over it.
  constexpr size_t kMinSampleBytes = 128 << 10;
  constexpr size_t kSampledShare = 32;
  size_t piece = piece_bytes_for(type, contents.size());
  size_t stretch = std::min(piece, kMediumPieceBytes);
  size_t stretches = std::max(kMinSampleBytes, contents.size() / kSampledShare) / stretch;
  size_t stride = std::max(stretch, contents.size() / stretches);
  Bytes sample;
  for (size_t at = (stride - stretch) / 2; at < contents.size(); at += stride)
    sample.put(contents.substr(at, stretch));
  if (sample.empty())
    return 0;

  auto size_in_pieces_of = [&](size_t bytes) -> Result<double> {
    format::SectionPieces layout;
    layout.inflated_piece_bytes = bytes;
    Bytes stream;
    SPROF_CHECK(compress_pieces(sample.view(), codec, threads, layout, stream));
    return static_cast<double>(stream.size());
  };
  SPROF_TRY(double size, size_in_pieces_of(stretch));
  if (stretch < piece && stretch < contents.size()) {
    // The start of a piece has nothing to refer back to, and the sample has too many starts.
    // Halving its pieces shows what they cost.
    SPROF_TRY(double in_halves, size_in_pieces_of(stretch / 2));
    double surplus_starts = 1 - (static_cast<double>(stretch) / static_cast<double>(piece));
    size -= std::clamp((in_halves - size) * surplus_starts, 0.0, size / 2);
  }
  return static_cast<uint64_t>(size * static_cast<double>(contents.size()) /
                               static_cast<double>(sample.size()));
}

} // namespace sprof
