#include "reader/section_bytes.h"

#include "support/parallel.h"

namespace sprof {
namespace {

constexpr uint64_t kBytesPerTask = 1 << 20;

std::string describe(const Fault &fault) {
  return std::string("expected ") + fault.expected +
         (fault.code == ErrorCode::Truncated ? ", but too few bytes remain" : "");
}

} // namespace

Result<void> SectionBytes::open_compressed(uint64_t &budget) {
  Fault fault;
  Cursor in(stored_, fault);
  uint64_t inflated_size = in.uleb("the inflated size");
  std::string_view stream = in.take(in.uleb("the compressed size"), "the compressed stream");
  if (stream.empty())
    in.fail(in.position(), "a compressed stream");
  SPROF_CHECK(status(fault));
  if (inflated_size > budget)
    return error(ErrorCode::LimitExceeded, 0,
                 "would inflate to " + std::to_string(inflated_size) +
                     " bytes, past max_inflated_bytes and max_inflation_ratio");
  budget -= inflated_size;
  stream_ = stream;
  inflated_ = Pages(inflated_size);
  contents_ = {inflated_.data(), inflated_size};
  return {};
}

void SectionBytes::use_pieces(uint64_t inflated_piece_bytes, PieceFinder finder) {
  if (stream_.empty() || inflated_piece_bytes == 0)
    return;
  piece_bytes_ = inflated_piece_bytes;
  find_piece_ = std::move(finder);
  piece_ready_ = Pages(piece_count());
}

Result<void> SectionBytes::inflate_piece(uint64_t number, Decompressor &decompressor) const {
  if (piece_ready_.data()[number] != 0)
    return {};
  SPROF_TRY(format::Piece piece, find_piece_(number));
  std::string_view stored =
      stream_.substr(std::min<uint64_t>(piece.stored.offset, stream_.size()), piece.stored.size);
  std::string_view inflated = contents_.substr(number * piece_bytes_, piece_bytes_);
  if (!decompressor.inflate_piece(codec(), stored,
                                  {inflated_.data() + number * piece_bytes_, inflated.size()}) ||
      checksum32(inflated) != piece.inflated_checksum)
    return stored_error(ErrorCode::Malformed, stored.data(),
                        "expected a compressed piece that matches its checksum");
  piece_ready_.data()[number] = 1;
  return {};
}

Result<void> SectionBytes::inflate_all(unsigned threads) const {
  inflated_.will_fill();
  if (piece_bytes_ == 0) {
    if (!Decompressor().inflate_stream(stream_, {inflated_.data(), size()}))
      return stored_error(ErrorCode::Malformed, stream_.data(),
                          "expected an intact compressed stream of " + std::to_string(size()) +
                              " bytes");
    return {};
  }
  std::scoped_lock lock(piece_mutex_);
  return parallel_ranges(piece_count(), kBytesPerTask / piece_bytes_ + 1, threads,
                         [&](size_t begin, size_t end, unsigned) -> Result<void> {
                           Decompressor decompressor;
                           for (size_t number = begin; number < end; number++)
                             SPROF_CHECK(inflate_piece(number, decompressor));
                           return {};
                         });
}

Result<std::string_view> SectionBytes::all(unsigned threads) const {
  if (!stream_.empty())
    SPROF_CHECK(all_inflated_.run([&] {
      Result<void> result = inflate_all(threads);
      release(stream_);
      return result;
    }));
  return contents_;
}

Result<std::string_view> SectionBytes::read(format::Range range) const {
  if (range.offset > size() || range.size > size() - range.offset)
    return error(ErrorCode::Truncated, range.offset, "expected bytes within the section");
  if (piece_bytes_ == 0) {
    SPROF_CHECK(all());
  } else if (!all_inflated_.succeeded()) {
    std::scoped_lock lock(piece_mutex_);
    if (!decompressor_)
      decompressor_ = std::make_unique<Decompressor>();
    for (uint64_t number = range.offset / piece_bytes_;
         number * piece_bytes_ < range.offset + range.size; number++)
      SPROF_CHECK(inflate_piece(number, *decompressor_));
  }
  return contents_.substr(range.offset, range.size);
}

Result<std::string_view> SectionBytes::string_at(uint64_t offset, uint32_t skip) const {
  for (uint64_t at = offset; at < size();) {
    uint64_t end =
        piece_bytes_ == 0 ? size() : std::min(size(), (at / piece_bytes_ + 1) * piece_bytes_);
    SPROF_TRY(std::string_view window, read({at, end - at}));
    for (size_t nul = window.find('\0'); nul != window.npos; nul = window.find('\0', nul + 1)) {
      if (skip-- == 0)
        return contents_.substr(offset, at + nul - offset);
      offset = at + nul + 1;
    }
    at = end;
  }
  return error(ErrorCode::Truncated, offset, "expected a name that ends in a NUL");
}

Result<format::SectionPieces> SectionBytes::checked_pieces(unsigned threads) const {
  format::SectionPieces result = {piece_bytes_, {}};
  SPROF_CHECK(all(threads));
  if (piece_bytes_ == 0)
    return result;
  std::string header = stream_header(codec());
  uint64_t end = header.size();
  bool joined = stream_.starts_with(header);
  for (uint64_t number = 0; joined && number < piece_count(); number++) {
    SPROF_TRY(format::Piece piece, find_piece_(number));
    joined = piece.stored.offset == end && piece.stored.size <= stream_.size() - end;
    end += joined ? piece.stored.size : 0;
    result.pieces.push_back(piece);
  }
  if (!joined || stream_.substr(end) != stream_trailer(codec(), contents_))
    return stored_error(ErrorCode::Malformed, stream_.data(),
                        "expected a compressed stream made of the index's pieces");
  return result;
}

Error SectionBytes::stored_error(ErrorCode code, const char *at, std::string what) const {
  return {code, std::move(what), file_.name(), std::string(label_),
          static_cast<uint64_t>(at - file_.bytes().data())};
}

Error SectionBytes::error(ErrorCode code, uint64_t offset, std::string what) const {
  Error error = stored_error(code, stored_.data(), std::move(what));
  error.inflated = !stream_.empty();
  error.offset = offset + (error.inflated ? 0 : error.offset.value_or(0));
  return error;
}

Error SectionBytes::error(const Fault &fault) const {
  return error(fault.code, offset_of(fault.at), describe(fault));
}

} // namespace sprof
