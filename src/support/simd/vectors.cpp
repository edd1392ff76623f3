#include "support/simd/vectors.h"

// glibc's view of the processor leaves out what GLIBC_TUNABLES turns off, so one setting moves
// memcpy() and this library to the same level.
#if defined(__x86_64__) && __has_include(<sys/platform/x86.h>)
// The header is written for C only.
#undef _Bool
#define _Bool bool // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
#include <sys/platform/x86.h>
#define SPROF_CPU_HAS(glibc_name, compiler_name) CPU_FEATURE_ACTIVE(glibc_name)
#else
#define SPROF_CPU_HAS(glibc_name, compiler_name) __builtin_cpu_supports(compiler_name)
#endif

namespace sprof {

Vectors best_vectors() {
#ifdef __x86_64__
  if (!SPROF_CPU_HAS(AVX2, "avx2"))
    return Vectors::None;
  if (!SPROF_CPU_HAS(AVX512F, "avx512f"))
    return Vectors::Avx2;
  if (!SPROF_CPU_HAS(AVX512_VBMI, "avx512vbmi") || !SPROF_CPU_HAS(AVX512_VBMI2, "avx512vbmi2"))
    return Vectors::Avx512;
  return Vectors::Avx512Bytes;
#else
  return Vectors::None;
#endif
}

} // namespace sprof
