// Which vector instructions the processor has. Code that uses them takes the level as an argument,
// so that tests can compare it with its portable form.
#pragma once

#include <cstdint>

#ifdef __x86_64__
/// Marks a function that needs Vectors::Avx2.
#define SPROF_AVX2 [[gnu::target("avx2,popcnt")]]
/// Marks a function that needs Vectors::Avx512Bytes.
#define SPROF_AVX512_BYTES [[gnu::target("avx512bw,avx512vbmi,avx512vbmi2,bmi,bmi2,lzcnt,popcnt")]]
#endif

namespace sprof {

/// Each level includes those before it.
enum class Vectors : uint8_t { None, Avx2, Avx512, Avx512Bytes };

Vectors best_vectors();

} // namespace sprof
