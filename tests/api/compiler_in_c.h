// What a compiler that is written in C does with sprof. The tests compare it with the same in C++.
#pragma once

#include "sprof/sprof.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Describes serve() and brew_tea(), with every member that a description has.
sprof_error *describe_in_c(sprof_program *module);

/// The bytes for LLVM's loader, from a profile in memory. They are repaired unless `options` is
/// NULL.
sprof_error *slice_in_c(const void *profile, size_t size, const sprof_program *module,
                        const sprof_match_options *options, uint32_t flags, sprof_bytes **bytes);

#ifdef __cplusplus
}
#endif
