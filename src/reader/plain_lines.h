// Most body lines are four small numbers: line, discriminator, count, and 0 for "no targets". As
// 32-bit words those are exactly the bytes of a Line, so such "plain" lines are copied and not
// parsed.
#pragma once

#include "format/layout.h"
#include "sprof/function.h"
#include "support/simd/intrinsics.h"
#include "support/simd/number_cursor.h"

namespace sprof {

inline constexpr size_t kNumbersPerLine = 4;
static_assert(sizeof(Line) == kNumbersPerLine * sizeof(uint32_t));

/// The bits that none of a plain line's numbers has. NumberWindow::kEnd has them all.
inline std::array<uint32_t, kNumbersPerLine> forbidden_bits(uint32_t discriminator_mask) {
  constexpr uint32_t kTop = uint32_t{1} << 31;
  return {~format::kMaxLine, ~discriminator_mask | kTop, kTop, ~uint32_t{0}};
}

// Each class has copy(numbers, count, out), which copies up to `count` lines while they are plain
// and their locations rise, and returns how many. `out` has room for kSpareLines more.
inline constexpr size_t kSpareLines = 4;

class PlainLines {
public:
  explicit PlainLines(uint32_t discriminator_mask)
      : forbidden_(forbidden_bits(discriminator_mask)) {}

  uint32_t copy(const uint32_t *numbers, uint32_t count, Line *out) const {
    uint32_t copied = 0;
    for (uint64_t least = 0; copied < count; numbers += kNumbersPerLine) {
      Location location = {numbers[0], numbers[1]};
      uint32_t forbidden = (numbers[0] & forbidden_[0]) | (numbers[1] & forbidden_[1]) |
                           (numbers[2] & forbidden_[2]) | numbers[3];
      if (forbidden != 0 || location.key() < least)
        break;
      out[copied++] = {location, numbers[2]};
      least = location.key() + 1;
    }
    return copied;
  }

private:
  std::array<uint32_t, kNumbersPerLine> forbidden_;
};

#ifdef SPROF_AVX2
/// Takes four lines in a step, so that the usual body costs no branch on its length.
class WidePlainLines {
public:
  explicit WidePlainLines(uint32_t discriminator_mask)
      : forbidden_(std::bit_cast<std::array<int64_t, 2>>(forbidden_bits(discriminator_mask))) {}

  SPROF_AVX2 uint32_t copy(const uint32_t *numbers, uint32_t count, Line *out) const {
    __m256i earlier_key = _mm256_set1_epi64x(-1);
    for (uint32_t copied = 0;; copied += kSpareLines) {
      const auto *from = reinterpret_cast<const __m256i *>(numbers + copied * kNumbersPerLine);
      auto *to = reinterpret_cast<__m256i *>(out + copied);
      __m256i first_two = _mm256_loadu_si256(from);
      __m256i last_two = _mm256_loadu_si256(from + 1);
      _mm256_storeu_si256(to, first_two);
      _mm256_storeu_si256(to + 1, last_two);

      // From here on, a line has one 64-bit lane of each vector.
      __m256i even = _mm256_permute2x128_si256(first_two, last_two, 0x20);
      __m256i odd = _mm256_permute2x128_si256(first_two, last_two, 0x31);
      __m256i locations = _mm256_unpacklo_epi64(even, odd);
      __m256i counts = _mm256_unpackhi_epi64(even, odd);
      __m256i forbidden =
          _mm256_or_si256(_mm256_and_si256(locations, _mm256_set1_epi64x(forbidden_[0])),
                          _mm256_and_si256(counts, _mm256_set1_epi64x(forbidden_[1])));
      // Swapping line and discriminator gives Location::key(). Each must be above the one before.
      __m256i keys = _mm256_shuffle_epi32(locations, _MM_SHUFFLE(2, 3, 0, 1));
      __m256i rotated = _mm256_permute4x64_epi64(keys, _MM_SHUFFLE(2, 1, 0, 3));
      __m256i rises = _mm256_cmpgt_epi64(keys, _mm256_blend_epi32(rotated, earlier_key, 0b11));
      __m256i is_plain = _mm256_cmpeq_epi64(forbidden, _mm256_setzero_si256());
      auto plain_lines = static_cast<uint32_t>(std::countr_one(static_cast<uint32_t>(
          _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_and_si256(is_plain, rises))))));

      // The count is known long before the lines are, so a branch on it alone is cheap to miss.
      uint32_t left = count - copied;
      if (left <= kSpareLines) [[likely]] {
        if (plain_lines >= left) [[likely]]
          return count;
      } else if (plain_lines == kSpareLines) {
        earlier_key = rotated;
        continue;
      }
      return copied + plain_lines;
    }
  }

private:
  std::array<int64_t, 2> forbidden_; ///< In a location, and in a count with the 0 after it.
};
#endif

} // namespace sprof
