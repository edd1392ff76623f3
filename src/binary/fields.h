// The fields of a binary's sections that a Cursor has no reader for.
#pragma once

#include "support/io/cursor.h"

#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <cstdint>

namespace sprof::binary {

/// A little-endian number of up to 8 bytes.
inline uint64_t read_unsigned(Cursor &in, size_t size, const char *expected) {
  std::string_view bytes = in.take(size, expected);
  uint64_t value = 0;
  std::copy_n(bytes.data(), std::min(bytes.size(), sizeof value), reinterpret_cast<char *>(&value));
  return value;
}

inline uint8_t read_byte(Cursor &in, const char *expected) {
  std::string_view bytes = in.take(1, expected);
  return bytes.empty() ? 0 : bytes.front();
}

/// A signed LEB128 number, modulo 2^64.
inline uint64_t read_sleb(Cursor &in, const char *expected) {
  constexpr unsigned kBitsPerByte = 7;
  const char *start = in.position();
  uint64_t bits = in.small_uleb(expected);
  return llvm::SignExtend64(bits,
                            std::clamp<size_t>((in.position() - start) * kBitsPerByte, 1, 64));
}

} // namespace sprof::binary
