#include "support/containers/pages.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <sys/mman.h>

namespace sprof {
namespace {

// A block of less than a page comes from the heap, which saves two system calls.
constexpr size_t kMinMappedBytes = 4096;

} // namespace

Pages::Pages(size_t size) {
  if (size == 0 || size >= kMinMappedBytes) {
    grow(size);
    return;
  }
  data_ = static_cast<char *>(std::calloc(size, 1));
  if (data_ == nullptr)
    throw std::bad_alloc();
  size_ = size;
}

void Pages::grow(size_t size) {
  if (size <= size_)
    return;
  size = std::max(size, kMinMappedBytes);
  // Linux aligns a mapping to huge pages if it is a whole number of them.
  size_t rounded =
      size < kMinBytesForHugePages ? size : (size + kHugePage - 1) / kHugePage * kHugePage;
  bool is_mapped = size_ >= kMinMappedBytes;
  void *data = is_mapped ? mremap(data_, size_, rounded, MREMAP_MAYMOVE)
                         : mmap(nullptr, rounded, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED)
    throw std::bad_alloc();
  if (!is_mapped) {
    std::copy_n(data_, size_, static_cast<char *>(data));
    std::free(data_);
  }
  data_ = static_cast<char *>(data);
  size_ = rounded;
}

Pages::~Pages() {
  if (size_ >= kMinMappedBytes)
    munmap(data_, size_);
  else
    std::free(data_);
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
