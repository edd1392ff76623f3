#include "support/containers/pages.h"

#include <new>
#include <sys/mman.h>

namespace sprof {

Pages::Pages(size_t size) { grow(size); }

void Pages::grow(size_t size) {
  if (size <= size_)
    return;
  // Linux aligns a mapping to huge pages if it is a whole number of them.
  size_t rounded =
      size < kMinBytesForHugePages ? size : (size + kHugePage - 1) / kHugePage * kHugePage;
  void *data = data_ != nullptr ? mremap(data_, size_, rounded, MREMAP_MAYMOVE)
                                : mmap(nullptr, rounded, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED)
    throw std::bad_alloc();
  data_ = static_cast<char *>(data);
  size_ = rounded;
}

Pages::~Pages() {
  if (data_ != nullptr)
    munmap(data_, size_);
}

void Pages::will_fill() const {
#ifdef MADV_HUGEPAGE
  if (size_ >= kHugePage)
    madvise(data_, size_, MADV_HUGEPAGE);
#endif
}

void Pages::will_fill([[maybe_unused]] std::span<char> part) {
#ifdef MADV_POPULATE_WRITE
  madvise(part.data(), part.size(), MADV_POPULATE_WRITE);
#endif
}

} // namespace sprof
