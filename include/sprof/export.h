// The library is built with hidden visibility; this marks what the shared library exports.
#pragma once

#if defined(__GNUC__) && !defined(SPROF_NO_EXPORT)
#define SPROF_EXPORT __attribute__((visibility("default")))
#else
#define SPROF_EXPORT
#endif
