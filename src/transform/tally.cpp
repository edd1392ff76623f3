#include "transform/tally.h"

#include "profile/access.h"
#include "profile/counts.h"
#include "sprof/edit.h"
#include "support/parallel.h"

#include <vector>

namespace sprof {

uint64_t samples_in(Node tree) {
  // With no attributes, no inlinee is marked as counted elsewhere.
  if (tree.index() == 0 && data_of(tree.function()).extras == nullptr)
    return sum_of(tree.function().all_lines());
  uint64_t samples = sum_of(tree.lines());
  for (Node inlinee : tree.inlinees())
    if ((inlinee.attributes() & kAlsoInBaseProfile) == 0)
      add_to(samples, samples_in(inlinee));
  return samples;
}

Result<Tally> tally(const Source &source, unsigned threads) {
  std::vector<PerWorker<Tally>> parts(worker_count(source.function_count(), threads));
  auto count = [&](Function version, FunctionIndex, unsigned worker) {
    parts[worker].inlinees += version.node_count() - 1;
    parts[worker].targets += version.all_targets().size();
    add_to(parts[worker].samples, samples_in(version.root()));
    return Result<void>();
  };
  SPROF_CHECK(for_each_version(source, threads, count));
  Tally all{.records = source.function_count()};
  for (const Tally &part : parts) {
    all.inlinees += part.inlinees;
    all.targets += part.targets;
    add_to(all.samples, part.samples);
  }
  return all;
}

} // namespace sprof
