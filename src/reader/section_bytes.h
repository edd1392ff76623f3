#pragma once

#include "format/index.h"
#include "support/codec.h"
#include "support/cursor.h"
#include "support/input_file.h"
#include "support/once.h"
#include "support/pages.h"

#include <functional>
#include <mutex>
#include <string>
#include <string_view>

namespace sprof {

/// The contents of a section, whether stored plain, as one compressed stream, or in pieces that are
/// inflated only when touched. Each inflated byte has one address, so views last as long as this
/// object. Const members may be called from any thread.
class SectionBytes {
public:
  using PieceFinder = std::function<Result<format::Piece>(uint64_t number)>;

  /// `stored` lies in `file`. `label` names the section in errors.
  SectionBytes(const InputFile &file, std::string_view label, std::string_view stored)
      : file_(file), label_(label), stored_(stored), contents_(stored) {}

  /// Reads the frame of a compressed section, and takes its inflated size out of `budget`.
  Result<void> open_compressed(uint64_t &budget);
  /// Says where the pieces of a compressed section are.
  void use_pieces(uint64_t inflated_piece_bytes, PieceFinder finder);

  uint64_t size() const { return contents_.size(); }
  std::string_view stored() const { return stored_; }
  Compression codec() const { return stream_.empty() ? Compression::None : codec_of(stream_); }

  Result<std::string_view> all(unsigned threads = 1) const;
  Result<std::string_view> read(format::Range range) const;
  /// The NUL-terminated string that comes `skip` strings after the one at `offset`.
  Result<std::string_view> string_at(uint64_t offset, uint32_t skip = 0) const;

  /// The pieces, once verified to be the whole stream.
  Result<format::SectionPieces> checked_pieces(unsigned threads) const;

  uint64_t offset_of(const char *at) const { return static_cast<uint64_t>(at - contents_.data()); }
  Error error(ErrorCode code, uint64_t offset, std::string what) const;
  /// `fault` is from a cursor over this section's bytes.
  Error error(const Fault &fault) const;
  Result<void> status(const Fault &fault) const { return fault ? error(fault) : Result<void>(); }

  /// See InputFile::release().
  void release(std::string_view part) const { file_.release(part); }

private:
  uint64_t piece_count() const { return (size() + piece_bytes_ - 1) / piece_bytes_; }
  Result<void> inflate_all(unsigned threads) const;
  Result<void> inflate_piece(uint64_t number, Decompressor &decompressor) const;
  Error stored_error(ErrorCode code, const char *at, std::string what) const;

  const InputFile &file_;
  std::string_view label_;
  std::string_view stored_;
  std::string_view contents_;

  std::string_view stream_; ///< Empty unless compressed.
  Pages inflated_;
  Once all_inflated_;

  uint64_t piece_bytes_ = 0; ///< 0 unless in pieces.
  PieceFinder find_piece_;
  mutable std::mutex piece_mutex_;
  Pages piece_ready_; ///< A byte for each piece.
  mutable std::unique_ptr<Decompressor> decompressor_;
};

} // namespace sprof
