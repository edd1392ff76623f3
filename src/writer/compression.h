#pragma once

#include "format/index.h"
#include "sprof/compression.h"
#include "support/bytes.h"
#include "writer/size_trials.h"

namespace sprof {

/// Replaces a section's contents with their compressed form. With `seekable` the stream is made of
/// pieces, which are returned; without, zlib gives exactly the bytes that LLVM would write.
Result<format::SectionPieces> compress_section(Bytes &contents, uint64_t type, Compression codec,
                                               bool seekable, unsigned threads,
                                               const CompressionCache *cache = nullptr);

/// About the size that compress_section() gives with `seekable`, judged by a sample of the pieces.
Result<uint64_t> estimate_compressed_size(std::string_view contents, uint64_t type,
                                          Compression codec, unsigned threads);

} // namespace sprof
