#include "common/heap.h"

#include "support/containers/pages.h"

#include <cstdint>
#include <cstdlib>

#ifdef __GLIBC__
#include <malloc.h>
#include <sys/mman.h>
#endif

namespace sprof::tool {

void start_heap_on_huge_pages() {
#ifdef __GLIBC__
  // Only address space: a page takes memory once it is used.
  constexpr int kHeapBytes = 64 << 20;
  // glibc would map a block of this size by itself, and give it back to the system once it is free.
  constexpr int kDefaultMaxMappings = 65536;
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 2 * kHeapBytes);
  auto *block = static_cast<char *>(std::malloc(kHeapBytes));
  mallopt(M_MMAP_MAX, kDefaultMaxMappings);
  mallopt(M_MMAP_THRESHOLD, kHugePage);
  if (block == nullptr)
    return;
  // The part before the first huge page stays allocated, so that nothing lands there.
  size_t skipped = kHugePage - (reinterpret_cast<uintptr_t>(block) % kHugePage);
  madvise(block + skipped, kHeapBytes - kHugePage, MADV_HUGEPAGE);
  [[maybe_unused]] static void *volatile unused_start = std::realloc(block, skipped);
#endif
}

} // namespace sprof::tool
