#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace sprof::recording {

/// Executable memory that holds part of a file.
struct Region {
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t file_offset = 0;
  uint32_t file = 0;

  uint64_t end() const { return start + size; }
  bool contains(uint64_t address) const { return address - start < size; }
  uint64_t offset_of(uint64_t address) const { return address - start + file_offset; }
};

/// What one process has mapped. perf does not record munmap(), so a region lasts until another
/// takes its place.
class AddressSpace {
public:
  void map(Region region) {
    region.size = std::min(region.size, ~region.start);
    if (region.size == 0)
      return;
    auto first = std::ranges::upper_bound(regions_, region.start, {}, &Region::end);
    auto last = std::ranges::lower_bound(regions_, region.end(), {}, &Region::start);
    std::vector<Region> pieces = {region};
    if (first != last && first->start < region.start)
      pieces.insert(pieces.begin(),
                    {first->start, region.start - first->start, first->file_offset, first->file});
    if (first != last && last[-1].end() > region.end())
      pieces.push_back({region.end(), last[-1].end() - region.end(),
                        last[-1].offset_of(region.end()), last[-1].file});
    regions_.insert(regions_.erase(first, last), pieces.begin(), pieces.end());
  }

  /// Null if nothing is there.
  const Region *find(uint64_t address) const {
    auto found = std::ranges::upper_bound(regions_, address, {}, &Region::end);
    return found != regions_.end() && found->contains(address) ? &*found : nullptr;
  }

  std::span<const Region> regions() const { return regions_; }

private:
  std::vector<Region> regions_; ///< Sorted, and without overlaps.
};

} // namespace sprof::recording
