#include "support/hash.h"

#include "support/stable_hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace sprof {

uint64_t hash_bytes(std::string_view bytes) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), hash_seed());
}

uint64_t stable_hash(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

} // namespace sprof
