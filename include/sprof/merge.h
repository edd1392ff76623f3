#pragma once

#include "sprof/export.h"
#include "sprof/profile.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace sprof {

/// What an input's counts are multiplied by. The weighted counts are added up first, and each sum
/// is then rounded once: up with a chance that equals its fraction, and otherwise down. So a whole
/// sum is exact, no other is off by as much as 1, and under a weight below 1 small counts fade at
/// the same rate as large ones. The chance is drawn from a hash of the inputs' counts.
struct Weight {
  uint64_t numerator = 1;
  uint64_t denominator = 1;
};

struct Merged {
  Profile profile;
  /// The versions that compilers will not see: one for each name and pair of checksums, heaviest
  /// first.
  std::vector<ChecksumClash> clashes;
  /// Whether some count stopped at 2^64-1.
  bool saturated = false;
};

struct MergeOptions {
  /// Keeps only functions whose name's GUID, modulo `shard_count`, is `shard`.
  uint32_t shard = 0;
  uint32_t shard_count = 1;
  unsigned threads = 1;
  /// For a running total: a number that differs at each update, and is the same for all shards.
  /// It joins the hash only while there is so little to round that the total may stop changing,
  /// and its hash with it. Without a seed, an unsharded merge that would give a fading total back
  /// unchanged draws again.
  std::optional<uint64_t> seed = {};
};

/// Adds up profiles. It owns what it holds, so each input can be closed once added, and its memory
/// follows the size of the result. The result does not depend on the order of the inputs:
/// attributes and traits are ORed (but MD5 names are kept only if some name has no text, or every
/// input had them), symbol lists are united, and versions of a node with different checksums
/// stay apart, each with its own sum and description. Of two descriptions for one name and
/// checksum, the one whose bytes sort first stays.
class SPROF_EXPORT Merger {
public:
  explicit Merger(const MergeOptions &options = {});
  Merger(Merger &&) noexcept;
  Merger &operator=(Merger &&) noexcept;
  ~Merger();

  /// Probe-based or context-sensitive profiles merge only with their own kind; one that is refused
  /// leaves the merger as it was. Damage found midway leaves part of `source` added, so to carry on
  /// past damaged inputs, Reader::check() each first. Several threads may add at once.
  Result<void> add(const Source &source, Weight weight = {});

  Merged finish() &&;

  /// For a merge that is spread over processes: all that was added, not yet rounded, in `parts`
  /// pieces that each have some of the functions. However inputs are grouped, finish() gives the
  /// same result once each piece has reached it once, through any number of mergers. The bytes are
  /// not a profile, and only this release reads them. Neither call works in a sharded merge.
  Result<std::vector<std::string>> partial_sums(uint32_t parts = 1) &&;
  /// As add(). A piece that is refused or damaged leaves the merger as it was.
  Result<void> add_partial_sum(std::string_view bytes);

private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

} // namespace sprof
