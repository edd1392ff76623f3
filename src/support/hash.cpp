#include "support/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace sprof {

uint64_t hash_bytes(std::string_view bytes) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash_seed());
}

} // namespace sprof
