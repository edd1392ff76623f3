#include "profile/descriptions.h"

#include "profile/draft.h"
#include "support/containers/runs.h"
#include "support/hash.h"
#include "support/parallel.h"

#include <algorithm>
#include <utility>

namespace sprof {

void BodySet::add(Function function) {
  for (Node node : function.nodes()) {
    BodyKey key = {node.name(), node.checksum()};
    uint32_t at = positions_.insert(hash_combine(hash_number(key.checksum), index_of(key.name)),
                                    static_cast<uint32_t>(keys_.size()),
                                    [&](uint32_t other) { return keys_[other] == key; });
    if (at == keys_.size())
      keys_.push_back(key);
  }
}

Result<std::vector<BodyKey>> list_bodies(const Source &source, unsigned threads) {
  std::vector<PerWorker<BodySet>> sets(worker_count(source.function_count(), threads));
  auto add = [&](Function version, FunctionIndex, unsigned worker) {
    sets[worker].add(version);
    return Result<void>();
  };
  SPROF_CHECK(for_each_version(source, threads, add));
  std::vector<BodyKey> bodies;
  for (const BodySet &set : sets)
    bodies.insert(bodies.end(), set.keys().begin(), set.keys().end());
  sort_unique(bodies);
  return bodies;
}

Result<std::vector<DescribedBody>> find_descriptions(const Source &source,
                                                     std::span<const BodyKey> bodies) {
  std::vector<DescribedBody> described;
  for (BodyKey body : bodies) {
    if (body.checksum == 0)
      continue;
    SPROF_TRY(std::string description, source.description(body.name, body.checksum));
    if (!description.empty())
      described.push_back({body, std::move(description)});
  }
  return described;
}

Result<void> copy_descriptions(const Source &from, const NameMapper &rename, Profile &to,
                               unsigned threads) {
  if (!from.has_descriptions())
    return {};
  SPROF_TRY(std::vector<BodyKey> bodies, list_bodies(from, threads));
  SPROF_TRY(std::vector<DescribedBody> described, find_descriptions(from, bodies));
  add_descriptions(to, std::move(described), rename);
  return {};
}

bool has_checksums(Function function) {
  return std::ranges::any_of(function.nodes(), [](Node node) { return node.checksum() != 0; });
}

Function without_checksums(Function function, FunctionBuilder &builder) {
  builder.start_copy(function);
  for (detail::NodeExtra &extra : draft_of(builder).extras)
    extra.checksum = 0;
  return builder.finish();
}

} // namespace sprof
