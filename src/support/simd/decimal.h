// Decimal numbers, eight digits at a time in a 64-bit word whose lowest byte is the first digit.
// A number's length cannot be predicted, so a loop over its digits would mispredict a branch.
#pragma once

#include "support/bytes.h"

#include <bit>
#include <charconv>
#include <cstdint>

namespace sprof {

inline constexpr size_t kDigitsPerWord = sizeof(uint64_t);
inline constexpr size_t kMaxDecimalDigits = 20; ///< Of a 64-bit number.

constexpr uint64_t in_each_byte(uint8_t byte) { return uint64_t{0x0101010101010101} * byte; }

/// The top bit of each byte of `word` that is not a digit.
inline uint64_t non_digits(uint64_t word) {
  uint64_t values = word ^ in_each_byte('0');
  // Adding this takes a value of 10 or more into the top bit.
  return (((values & in_each_byte(0x7F)) + in_each_byte(0x80 - 10)) | values) & in_each_byte(0x80);
}

inline size_t count_leading_digits(uint64_t word) {
  return static_cast<size_t>(std::countr_zero(non_digits(word))) / 8;
}

inline size_t count_trailing_digits(uint64_t word) {
  return static_cast<size_t>(std::countl_zero(non_digits(word))) / 8;
}

/// The number that the first `count` bytes of `word` spell. They are 1 to 8 digits.
inline uint32_t value_of_digits(uint64_t word, size_t count) {
  // Pad with leading zeros, and then join neighbours: digits, pairs, and groups of four.
  word = (word & in_each_byte(0x0F)) << (8 * (kDigitsPerWord - count));
  word = ((word * 10) + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = ((word * 100) + (word >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<uint32_t>((word * 10'000) + (word >> 32));
}

/// Writes `value` and returns its end. There must be room for kMaxDecimalDigits.
inline char *store_decimal(char *at, uint64_t value) {
  if (value >= 100'000'000) [[unlikely]]
    return std::to_chars(at, at + kMaxDecimalDigits, value).ptr;
  // Split into groups of four digits, those into pairs, and those into digits. In that range,
  // x * 10486 >> 20 is x / 100, and x * 103 >> 10 is x / 10.
  uint64_t fours = (value / 10'000) | (value % 10'000) << 32;
  uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007F;
  uint64_t pairs = hundreds | (fours - (hundreds * 100)) << 16;
  uint64_t tens = (pairs * 103 >> 10) & 0x000F000F000F000F;
  uint64_t digits = tens | (pairs - (tens * 10)) << 8;
  // The last digit stays even if it is 0.
  size_t zeros = static_cast<size_t>(std::countr_zero(digits | uint64_t{1} << 56)) / 8;
  store(at, (digits | in_each_byte('0')) >> (8 * zeros));
  return at + kDigitsPerWord - zeros;
}

} // namespace sprof
