#include "transform/regroup.h"

#include "support/parallel.h"
#include "support/runs.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace sprof {

void add_counts(FunctionBuilder &builder, NodeId node, Node from, const NameMapper &rename) {
  auto renamed = [&](NameId name) { return rename ? rename(name) : name; };
  for (const Line &line : from.lines())
    builder.add_line(node, line.location, line.count);
  for (const Target &target : from.targets())
    builder.add_target(node, target.location, renamed(target.name), target.count);
  for (const Target &vtable : from.vtables())
    builder.add_vtable(node, vtable.location, renamed(vtable.name), vtable.count);
  if (from.checksum() != 0)
    builder.set_checksum(node, from.checksum());
}

void Summer::drop_clashing(NameId name, std::vector<Node> &versions) {
  if (!probe_based_ || std::ranges::all_of(versions, [&](Node version) {
        return version.checksum() == versions.front().checksum();
      }))
    return;
  std::map<uint64_t, uint64_t> totals;
  for (Node version : versions)
    if (version.checksum() != 0)
      totals[version.checksum()] = saturating_add(totals[version.checksum()], version.total());
  uint64_t kept = std::ranges::max_element(totals, {}, [](auto entry) {
                    return std::pair(entry.second, entry.first);
                  })->first;
  for (auto [checksum, total] : totals)
    if (checksum != kept)
      clashes_.push_back({(*names_)[name].str(), kept, checksum, total});
  std::erase_if(versions, [&](Node version) {
    return version.checksum() != kept && version.checksum() != 0;
  });
}

void Summer::add_sum(FunctionBuilder &builder, NodeId node, std::span<const Node> versions) {
  for (Node version : versions) {
    builder.add_total(node, version.total());
    add_counts(builder, node, version, rename_);
  }
  // Only checksums can keep two inlinees apart, and only if something brings two together.
  if (probe_based_ && (versions.size() > 1 || rename_)) {
    add_checked_inlinees(builder, node, versions);
    return;
  }
  for (Node version : versions)
    for (Node inlinee : version.inlinees())
      builder.add_tree(builder.add_inlinee(node, inlinee.site(), renamed(inlinee.name())), inlinee,
                       rename_);
}

void Summer::add_checked_inlinees(FunctionBuilder &builder, NodeId node,
                                  std::span<const Node> versions) {
  std::vector<Node> inlinees;
  for (Node version : versions)
    for (Node inlinee : version.inlinees())
      inlinees.push_back(inlinee);
  auto key = [&](Node inlinee) { return std::pair(inlinee.site(), renamed(inlinee.name())); };
  std::ranges::sort(inlinees, {}, key);
  std::vector<Node> copies;
  for_each_run(inlinees, key, [&](std::span<const Node> run) {
    auto [site, name] = key(run.front());
    copies.assign(run.begin(), run.end());
    drop_clashing(name, copies);
    NodeId child = builder.add_inlinee(node, site, name);
    for (Node copy : copies)
      builder.add_attributes(child, copy.attributes());
    add_sum(builder, child, copies);
  });
}

Result<void> build_functions(Profile &result, size_t count, const TransformOptions &options,
                             const BuildFunction &build, const NameMapper &rename) {
  // A builder holds one function, so a batch that waits for its turn needs one for each.
  constexpr size_t kBatch = 64;
  struct Worker {
    Summer summer;
    std::vector<FunctionBuilder> builders = {};
    std::vector<Function> built = {};
  };
  std::vector<PerWorker<Worker>> workers;
  for (unsigned i = 0; i < std::max(options.threads, 1U); i++)
    workers.push_back({{Summer(result.names(), result.traits().probe_based, rename)}});

  return parallel_ordered(
      (count + kBatch - 1) / kBatch, options.threads,
      [&](size_t batch, unsigned id) -> Result<void> {
        Worker &worker = workers[id];
        worker.builders.resize(kBatch);
        worker.built.clear();
        for (size_t i = batch * kBatch; i < std::min(count, (batch + 1) * kBatch); i++)
          worker.built.push_back(build(i, worker.builders[i % kBatch], worker.summer));
        return {};
      },
      [&](size_t, unsigned id) -> Result<void> {
        for (Function function : workers[id].built)
          result.add(function);
        for (const ChecksumClash &clash : workers[id].summer.take_clashes())
          if (options.on_clash)
            options.on_clash(clash);
        return {};
      });
}

Result<void> add_parts(Profile &result, std::vector<Part> parts, const TransformOptions &options,
                       const NameMapper &rename) {
  auto before = [](const Part &a, const Part &b) {
    return a.name != b.name ? a.name < b.name
                            : std::ranges::lexicographical_compare(a.callers, b.callers);
  };
  std::ranges::sort(parts, before);
  std::vector<size_t> starts;
  for (size_t i = 0; i < parts.size(); i++)
    if (i == 0 || before(parts[i - 1], parts[i]))
      starts.push_back(i);
  starts.push_back(parts.size());

  auto build = [&](size_t index, FunctionBuilder &builder, Summer &summer) {
    auto group = std::span(parts).subspan(starts[index], starts[index + 1] - starts[index]);
    std::vector<Node> roots;
    for (const Part &part : group)
      roots.push_back(part.function.root());
    summer.drop_clashing(group.front().name, roots);
    uint64_t kept = std::ranges::max(roots, {}, &Node::checksum).checksum();

    builder.start(group.front().name, group.front().callers);
    summer.add_sum(builder, NodeId::Root, roots);
    for (const Part &part : group) {
      Node root = part.function.root();
      if (root.checksum() != kept && root.checksum() != 0)
        continue;
      builder.add_head(part.function.head());
      if (part.keeps_attributes && root.attributes() != 0)
        builder.add_attributes(NodeId::Root, root.attributes());
    }
    return builder.finish();
  };
  return build_functions(result, starts.size() - 1, options, build, rename);
}

Result<Profile> successor_of(Profile &loaded, const Traits &traits) {
  SPROF_TRY(std::vector<Name> symbols, loaded.symbols());
  Profile result(traits, std::exchange(loaded.names(), NameTable()));
  for (Name symbol : symbols)
    result.add_symbol(symbol);
  return result;
}

} // namespace sprof
