#include "support/simd/number_cursor.h"

#include "support/simd/intrinsics.h"

namespace sprof {
namespace {

// Each unpacker appends the numbers of `bytes` at `out`, up to the first that is cut off or has
// more than 4 bytes, and returns how many bytes they took.

constexpr uint32_t kMaxUnpackedBits = 4 * 7;

// Where a number ends cannot be predicted, so each byte stores the value so far, and a mask in
// place of a branch decides whether to move on to the next slot.
size_t unpack_bytewise(std::string_view bytes, uint32_t *&out) {
  uint32_t *next = out;
  uint32_t value = 0;
  uint32_t shift = 0;
  size_t at = 0;
  for (; at < bytes.size() && shift < kMaxUnpackedBits; at++) {
    auto byte = static_cast<signed char>(bytes[at]);
    auto continues = static_cast<uint32_t>(byte >> 7); // All ones or none.
    *next = value |= static_cast<uint32_t>(byte & 0x7F) << shift;
    next += continues + 1; // Wraps to 0 if the number continues.
    value &= continues;
    shift = (shift + 7) & continues;
  }
  out = next;
  size_t unfinished_bytes = shift / 7;
  return at - unfinished_bytes;
}

#ifdef SPROF_AVX2
constexpr size_t kBlockBytes = 64;

void prefetch_ahead(const char *block) {
  constexpr size_t kDistance = 2048;
  prefetch_bytes(reinterpret_cast<const void *>(reinterpret_cast<uintptr_t>(block) + kDistance), 1);
}

// The masks below have a bit for each byte of a block.

/// The starts of numbers that four continuation bits in a row follow.
uint64_t too_long_among(uint64_t starts, uint64_t continues) {
  uint64_t two_in_a_row = continues & continues >> 1;
  return two_in_a_row & two_in_a_row >> 2 & starts;
}

// By the mask of the numbers that start in 8 bytes, a shuffle that gathers four bytes from each
// start into a lane.
alignas(32) constexpr std::array<std::array<uint32_t, 8>, 256> kGathers = [] {
  std::array<std::array<uint32_t, 8>, 256> gathers = {};
  for (size_t starts = 0; starts < gathers.size(); starts++)
    for (uint32_t byte = 0, lane = 0; byte < 8; byte++)
      if ((starts >> byte & 1) != 0)
        gathers[starts][lane++] = 0x03020100 + byte * 0x01010101;
  return gathers;
}();

// Each lane has four bytes from the start of a number, and becomes its value.
SPROF_AVX2 __m256i join_bytes(__m256i lanes) {
  const __m256i top_bits = _mm256_set1_epi8(-128);
  // Subtracting 1 from the lowest clear continuation bit masks the number's own bytes.
  __m256i own = _mm256_sub_epi32(_mm256_andnot_si256(lanes, top_bits), _mm256_set1_epi32(1));
  lanes = _mm256_andnot_si256(top_bits, _mm256_and_si256(lanes, own));
  // Join pairs of bytes as low + 2^7 * high, and then pairs of those as low + 2^14 * high.
  lanes = _mm256_maddubs_epi16(_mm256_set1_epi16(static_cast<short>(128 << 8 | 1)), lanes);
  return _mm256_madd_epi16(lanes, _mm256_set1_epi32(1 << 30 | 1));
}

SPROF_AVX2 uint64_t continuation_bits(const char *half_block) {
  return static_cast<uint32_t>(
      _mm256_movemask_epi8(_mm256_loadu_si256(reinterpret_cast<const __m256i *>(half_block))));
}

// A step takes the numbers that start in the first 56 bytes of a block, 8 bytes at a time.
SPROF_AVX2 size_t unpack_by_table(std::string_view bytes, uint32_t *&out) {
  constexpr size_t kStep = 56;
  constexpr uint64_t kOwnBytes = (uint64_t{1} << kStep) - 1;
  std::array<char, kBlockBytes> padded;
  uint32_t *next = out;
  uint64_t first_is_start = 1;
  for (size_t at = 0;; at += kStep) {
    const char *block = bytes.data() + at;
    prefetch_ahead(block);
    if (bytes.size() - at < kBlockBytes) {
      // Bytes past the end read as a number that never ends.
      padded.fill('\x80');
      std::copy(block, bytes.data() + bytes.size(), padded.begin());
      block = padded.data();
    }
    uint64_t continues = continuation_bits(block) | continuation_bits(block + 32) << 32;
    uint64_t starts = (~continues << 1 | first_is_start) & kOwnBytes;
    first_is_start = ~continues >> (kStep - 1) & 1;

    uint32_t *lane = next;
#pragma GCC unroll 7
    for (size_t first = 0; first < kStep; first += 8) {
      auto starts_here = static_cast<uint8_t>(starts >> first);
      __m256i source = _mm256_broadcastsi128_si256(
          _mm_loadu_si128(reinterpret_cast<const __m128i *>(block + first)));
      __m256i gather = _mm256_load_si256(reinterpret_cast<const __m256i *>(&kGathers[starts_here]));
      _mm256_storeu_si256(reinterpret_cast<__m256i *>(lane),
                          join_bytes(_mm256_shuffle_epi8(source, gather)));
      lane += std::popcount(uint32_t{starts_here});
    }
    if (uint64_t too_long = too_long_among(starts, continues); too_long != 0) {
      auto stop = static_cast<unsigned>(std::countr_zero(too_long));
      out = next + std::popcount(starts & ((uint64_t{1} << stop) - 1));
      return at + stop;
    }
    next = lane;
  }
}

constexpr std::array<char, 64> kPositions = [] {
  std::array<char, 64> positions = {};
  for (char i = 0; char &position : positions)
    position = i++;
  return positions;
}();

// A step takes the numbers that start in 60 bytes. It loads the byte before them too, which tells
// whether the first starts one, and the 3 after. Four bytes from each start are gathered into a
// lane, cut after the number's last, and joined by two multiplications. No step waits for another.
SPROF_AVX512_BYTES size_t unpack_wide(std::string_view bytes, uint32_t *&out) {
  constexpr size_t kStep = 60;
  constexpr uint64_t kOwnBytes = ((uint64_t{1} << kStep) - 1) << 1;
  const __m512i positions = _mm512_loadu_si512(kPositions.data());
  const __m512i lane_of_byte =
      _mm512_and_si512(_mm512_srli_epi16(positions, 2), _mm512_set1_epi8(15));
  const __m512i top_bits = _mm512_set1_epi8(-128);
  uint32_t *next = out;
  for (size_t at = 0;; at += kStep) {
    // Bytes past the end read as a number that never ends, and the one before the start as 0.
    uint64_t exists =
        _bzhi_u64(~uint64_t{0}, static_cast<unsigned>(std::min<size_t>(bytes.size() - at + 1, 64)));
    const auto *address =
        reinterpret_cast<const char *>(reinterpret_cast<uintptr_t>(bytes.data()) + at - 1);
    prefetch_ahead(address);
    __m512i block = _mm512_maskz_loadu_epi8(exists - (at == 0), address);
    uint64_t continues = _mm512_movepi8_mask(block) | ~exists;
    uint64_t starts = ~continues << 1 & kOwnBytes;
    uint64_t too_long = too_long_among(starts, continues);

    // The position of each start, packed to the front. A vector then takes 16 numbers.
    __m512i firsts = _mm512_maskz_compress_epi8(starts, positions);
#pragma GCC unroll 4
    for (size_t first = 0; first < 64; first += 16) {
      __m512i numbers = _mm512_add_epi8(lane_of_byte, _mm512_set1_epi8(static_cast<char>(first)));
      __m512i sources =
          _mm512_add_epi8(_mm512_permutexvar_epi8(numbers, firsts), _mm512_set1_epi32(0x03020100));
      __m512i lanes = _mm512_permutexvar_epi8(sources, block);
      // As join_bytes(), at twice the width.
      __m512i own = _mm512_sub_epi32(_mm512_andnot_si512(lanes, top_bits), _mm512_set1_epi32(1));
      lanes = _mm512_andnot_si512(top_bits, _mm512_and_si512(lanes, own));
      lanes = _mm512_maddubs_epi16(_mm512_set1_epi16(static_cast<short>(128 << 8 | 1)), lanes);
      _mm512_storeu_si512(next + first, _mm512_madd_epi16(lanes, _mm512_set1_epi32(1 << 30 | 1)));
    }
    if (too_long != 0) {
      auto stop = static_cast<unsigned>(std::countr_zero(too_long));
      out = next + std::popcount(_bzhi_u64(starts, stop));
      return at + stop - 1;
    }
    next += std::popcount(starts);
  }
}
#endif

} // namespace

const uint32_t *NumberWindow::unpack(const char *from, size_t reach) {
  std::string_view part = bytes_.substr(static_cast<size_t>(from - bytes_.data()), reach);
  auto *unpacker = unpack_bytewise;
#ifdef SPROF_AVX2
  if (vectors_ >= Vectors::Avx2)
    unpacker = vectors_ == Vectors::Avx512Bytes ? unpack_wide : unpack_by_table;
#endif
  uint32_t *out = numbers_.data();
  begin_ = from;
  end_ = from + unpacker(part, out);
  *out = kEnd;
  return numbers_.data();
}

// Many bytes may be many records, of which only the first is wanted. So the window starts small and
// grows with what is read from it.
const uint32_t *NumberWindow::start() {
  return unpack(bytes_.data(), size() <= kMaxBytes ? kMaxBytes : kMaxBytes / kGrowth);
}

const uint32_t *NumberWindow::resume(const Cursor &in) {
  auto used = static_cast<size_t>(in.position() - begin_);
  return unpack(in.position(), std::clamp<size_t>(used * kGrowth, kMinBytes, kMaxBytes));
}

Cursor NumberWindow::cursor_at(const uint32_t *number) const {
  const char *at = end_;
  if (*number != kEnd) {
    // Pass over the numbers before it. Each ends in a byte whose top bit is clear.
    at = begin_;
    for (auto before = number - numbers_.data(); before != 0; at++)
      before -= static_cast<signed char>(*at) >= 0;
  }
  return {bytes_.substr(static_cast<size_t>(at - bytes_.data())), fault_};
}

NumberWindow::Step NumberWindow::uleb(const uint32_t *number, const char *expected) {
  Cursor in = cursor_at(number);
  uint64_t value = in.uleb(expected);
  return {resume(in), value};
}

NumberWindow::Step NumberWindow::index(const uint32_t *number, uint64_t limit,
                                       const char *expected) {
  Cursor in = cursor_at(number);
  uint32_t value = in.index(limit, expected);
  return {resume(in), value};
}

NumberWindow::Step NumberWindow::count(const uint32_t *number, size_t item_bytes,
                                       const char *expected) {
  Cursor in = cursor_at(number);
  uint32_t value = in.count(item_bytes, expected);
  return {resume(in), value};
}

} // namespace sprof
