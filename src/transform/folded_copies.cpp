// Finds the records that identical code folding has multiplied, by a hash of what is in each.
#include "profile/counts.h"
#include "sprof/edit.h"
#include "support/containers/runs.h"
#include "support/stable_hash.h"
#include "transform/tally.h"

#include <algorithm>
#include <tuple>

namespace sprof {
namespace {

// Two instances of a template inline different instances of another, so the names of inlinees are
// left out. Those decide the order of the inlinees at one site, so their hashes are summed.
uint64_t hash_samples(Node node) {
  uint64_t hash = node.lines().size();
  for (const Line &line : node.lines())
    hash = stable_combine(stable_combine(hash, line.location.key()), line.count);
  for (const Target &target : node.targets())
    for (uint64_t field : {target.location.key(), uint64_t{index_of(target.name)}, target.count})
      hash = stable_combine(hash, field);
  uint64_t inlinees = 0;
  for (Node inlinee : node.inlinees())
    inlinees += stable_combine(hash_samples(inlinee), inlinee.site().key());
  return stable_combine(hash, inlinees);
}

struct HashedRecord {
  FunctionIndex index = {};
  NameId name = {};
  std::vector<Frame> callers;
  // Both are sums over the versions.
  uint64_t hash = 0;
  uint64_t samples = 0;

  auto contents() const { return std::tie(hash, samples, callers); }
};

Result<std::vector<HashedRecord>> hash_records(const Source &source, unsigned threads) {
  std::vector<HashedRecord> records(source.function_count());
  auto add = [&](Function version, FunctionIndex index, unsigned) {
    HashedRecord &record = records[index_of(index)];
    record = {index,
              version.name(),
              {version.callers().begin(), version.callers().end()},
              record.hash + hash_samples(version.root()),
              saturating_add(record.samples, samples_in(version.root()))};
    return Result<void>();
  };
  SPROF_CHECK(for_each_version(source, threads, add));
  return records;
}

} // namespace

Result<std::vector<FoldedCopies>> find_folded_copies(const Source &source, uint32_t min_copies,
                                                     unsigned threads) {
  if (min_copies < 2)
    return Error{ErrorCode::InvalidArgument, "folded copies come in groups of at least 2"};
  SPROF_TRY(std::vector<HashedRecord> records, hash_records(source, threads));
  std::erase_if(records, [](const HashedRecord &record) { return record.samples == 0; });
  auto name_before = [&names = source.names()](NameId a, NameId b) {
    return std::is_lt(compare_names(names[a], names[b]));
  };
  std::ranges::sort(records, {}, &HashedRecord::contents);

  std::vector<FoldedCopies> groups;
  for_each_run(records, &HashedRecord::contents, [&](std::span<HashedRecord> copies) {
    if (copies.size() < min_copies)
      return;
    std::ranges::sort(copies, name_before, &HashedRecord::name);
    FoldedCopies &group = groups.emplace_back();
    group.samples = copies.front().samples;
    for (const HashedRecord &copy : copies) {
      group.records.push_back(copy.index);
      group.names.push_back(copy.name);
    }
  });
  std::ranges::sort(groups, [&](const FoldedCopies &a, const FoldedCopies &b) {
    Wide in_a = Wide{a.samples} * a.records.size();
    Wide in_b = Wide{b.samples} * b.records.size();
    if (in_a != in_b)
      return in_a > in_b;
    if (a.names.front() != b.names.front())
      return name_before(a.names.front(), b.names.front());
    return a.records.front() < b.records.front();
  });
  return groups;
}

} // namespace sprof
