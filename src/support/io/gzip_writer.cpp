#include "support/io/gzip_writer.h"

#define ZLIB_CONST
#include <zlib.h>

#include <new>
#include <string>
#include <utility>

namespace sprof {
namespace {

// zlib's lengths have 32 bits, so input is given to it in pieces too.
constexpr uInt kPieceBytes = 1 << 16;
// Added to the window's size, it asks for gzip's header and trailer in place of zlib's.
constexpr int kGzipWrapper = 16;
constexpr int kDefaultMemoryLevel = 8;

} // namespace

struct GzipWriter::State {
  Sink sink;
  z_stream stream = {};
  std::string out = std::string(kPieceBytes, '\0');

  Result<void> compress(std::string_view piece, int flush) {
    stream.next_in = reinterpret_cast<const Bytef *>(piece.data());
    stream.avail_in = static_cast<uInt>(piece.size());
    // zlib is done once it leaves some of the room unused. On a valid stream it cannot fail.
    do {
      stream.next_out = reinterpret_cast<Bytef *>(out.data());
      stream.avail_out = kPieceBytes;
      deflate(&stream, flush);
      if (stream.avail_out < kPieceBytes)
        SPROF_CHECK(sink({out.data(), kPieceBytes - stream.avail_out}));
    } while (stream.avail_out == 0);
    return {};
  }
};

GzipWriter::GzipWriter(Sink sink) : state_(std::make_unique<State>()) {
  state_->sink = std::move(sink);
  if (deflateInit2(&state_->stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + kGzipWrapper,
                   kDefaultMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
}

GzipWriter::~GzipWriter() { deflateEnd(&state_->stream); }

Result<void> GzipWriter::write(std::string_view bytes) {
  for (size_t at = 0; at < bytes.size(); at += kPieceBytes)
    SPROF_CHECK(state_->compress(bytes.substr(at, kPieceBytes), Z_NO_FLUSH));
  return {};
}

Result<void> GzipWriter::finish() { return state_->compress({}, Z_FINISH); }

} // namespace sprof
