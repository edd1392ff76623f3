#include "support/containers/large_vector.h"

#include "support/containers/pages.h"
#include "support/parallel.h"

#include <memory>
#include <sys/mman.h>

namespace sprof {

void prepare_to_fill(void *start, size_t size, unsigned threads) {
  if (!std::align(kHugePage, kHugePage, start, size))
    return;
  size_t pages = size / kHugePage;
#ifdef MADV_HUGEPAGE
  madvise(start, pages * kHugePage, MADV_HUGEPAGE);
#endif
  if (threads > 1)
    (void)parallel_for(pages, threads, [&](size_t page, unsigned) {
      Pages::will_fill({static_cast<char *>(start) + page * kHugePage, kHugePage});
      return Result<void>();
    });
}

} // namespace sprof
