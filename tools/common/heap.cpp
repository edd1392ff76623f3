#include "common/heap.h"

#include "support/containers/pages.h"

#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>

namespace sprof::tool {

void start_heap_on_huge_pages() {
#ifdef __GLIBC__
  constexpr size_t kHugeBytes = 4 * kHugePage;
  constexpr int kMostBytesFromHeap = 2 * kHugeBytes;
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread has started.
  mallopt(M_MMAP_THRESHOLD, kMostBytesFromHeap);
  mallopt(M_TRIM_THRESHOLD, kMostBytesFromHeap);
  // NOLINTEND(concurrency-mt-unsafe)

  // Shrinking the block leaves its addresses at the top of the heap, for the next allocations.
  char *block = static_cast<char *>(std::malloc(kHugePage + kHugeBytes));
  if (block == nullptr)
    return;
  size_t unaligned = kHugePage - reinterpret_cast<uintptr_t>(block) % kHugePage;
  madvise(block + unaligned, kHugeBytes, MADV_HUGEPAGE);
  // What lies before the first huge page stays allocated, and is never touched.
  [[maybe_unused]] static void *volatile skipped = std::realloc(block, unaligned);
#endif
}

} // namespace sprof::tool
