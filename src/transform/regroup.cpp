#include "transform/regroup.h"

#include "profile/batch.h"
#include "profile/counts.h"
#include "profile/descriptions.h"
#include "profile/keys.h"
#include "support/containers/groups.h"
#include "support/parallel.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace sprof {
namespace {

// Adds a whole function to the builder's root, except for the root's attributes.
void add_without_attributes(FunctionBuilder &builder, Function function, const NameMapper &rename) {
  builder.add_head(function.head());
  builder.add_total(NodeId::Root, function.total());
  add_counts(builder, NodeId::Root, function.root(), rename);
  for (Node inlinee : function.root().inlinees()) {
    NameId name = rename ? rename(inlinee.name()) : inlinee.name();
    builder.add_tree(builder.add_inlinee(NodeId::Root, inlinee.site(), name), inlinee, rename);
  }
}

// Whether a function is what it would become under `key`, if no name changes. A new key can then
// differ only by having fewer callers.
bool already_fits(Function function, const NewKey &key) {
  return function.callers().size() == key.callers.size() &&
         (key.keeps_attributes || function.root().attributes() == 0);
}

} // namespace

void add_counts(FunctionBuilder &builder, NodeId node, Node from, const NameMapper &rename) {
  auto renamed = [&](NameId name) { return rename ? rename(name) : name; };
  for (const Line &line : from.lines())
    builder.add_line(node, line.location, line.count);
  for (const Target &target : from.targets())
    builder.add_target(node, target.location, renamed(target.name), target.count);
  for (const Target &vtable : from.vtables())
    builder.add_vtable(node, vtable.location, renamed(vtable.name), vtable.count);
  builder.set_checksum(node, from.checksum());
}

uint64_t add_call_for(FunctionBuilder &builder, NodeId node, Node inlinee) {
  uint64_t calls = inlinee.head_estimate();
  builder.add_line(node, inlinee.site(), calls);
  builder.add_target(node, inlinee.site(), inlinee.name(), calls);
  return calls;
}

uint64_t with_new_part(uint64_t total, Node inlinee, uint64_t part) {
  return saturating_add(floored_difference(total, inlinee.total()), part);
}

Result<std::vector<OwnedFunction>> copy_functions(const Source &source, std::span<const NameId> ids,
                                                  unsigned threads) {
  bool same_ids = true;
  for (uint32_t id = 0; id < ids.size(); id++)
    same_ids &= ids[id] == NameId{id};
  NameMapper rename = [&](NameId id) { return ids[index_of(id)]; };
  std::vector<OwnedFunction> copies(source.function_count());
  // By function, the versions after its first.
  std::vector<std::vector<OwnedFunction>> more(source.has_versions() ? copies.size() : 0);
  std::vector<VersionedBuilder> builders(worker_count(copies.size(), threads));
  auto copy = [&](Function version, FunctionIndex index, unsigned worker) {
    if (!same_ids) {
      builders[worker].start_copy(version, rename);
      version = builders[worker].finish();
    }
    OwnedFunction &first = copies[index_of(index)];
    (first ? more[index_of(index)].emplace_back() : first).assign(version);
    return Result<void>();
  };
  SPROF_CHECK(for_each_version(source, threads, copy));
  for (std::vector<OwnedFunction> &versions : more)
    std::ranges::move(versions, std::back_inserter(copies));
  return copies;
}

Result<LooseProfile> take_apart(const Source &source, unsigned threads) {
  SPROF_CHECK(source.prepare(threads));
  SPROF_TRY(Profile profile, Profile::like(source));
  std::vector<NameId> ids = profile.names().intern_all(source.names());
  SPROF_TRY(std::vector<OwnedFunction> functions, copy_functions(source, ids, threads));
  SPROF_CHECK(
      copy_descriptions(source, [&](NameId id) { return ids[index_of(id)]; }, profile, threads));
  return LooseProfile{std::move(profile), std::move(functions)};
}

Profile assemble(LooseProfile loose, const TransformOptions &options) {
  adopt_functions(loose.profile, std::move(loose.functions));
  if (options.on_clash)
    for (const ChecksumClash &clash : loose.profile.clashes())
      options.on_clash(clash);
  return std::move(loose.profile);
}

std::vector<OwnedFunction> build_functions(size_t count, unsigned threads,
                                           const BuildFunction &build) {
  std::vector<VersionedBuilder> builders(worker_count(count, threads));
  std::vector<std::vector<OwnedFunction>> by_task((count / kFunctionsPerTask) + 1);
  auto build_range = [&](size_t begin, size_t end, unsigned worker) {
    std::vector<OwnedFunction> built;
    built.reserve(end - begin);
    for (size_t i = begin; i < end; i++)
      build(i, builders[worker], built);
    by_task[begin / kFunctionsPerTask] = std::move(built);
    return Result<void>();
  };
  (void)parallel_ranges(count, kFunctionsPerTask, threads, build_range); // No task can fail.

  std::vector<OwnedFunction> functions;
  functions.reserve(count);
  for (std::vector<OwnedFunction> &built : by_task)
    std::ranges::move(built, std::back_inserter(functions));
  return functions;
}

void regroup(std::vector<OwnedFunction> &functions, std::span<const NewKey> new_keys,
             unsigned threads, const NameMapper &rename) {
  KeyTable keys(new_keys.size());
  std::vector<uint32_t> key_of;
  key_of.reserve(new_keys.size());
  for (const NewKey &key : new_keys)
    key_of.push_back(keys.intern(key.name, key.callers));
  Groups<uint32_t> members_by_key(keys.size(), [&](auto &&place) {
    for (uint32_t i = 0; i < key_of.size(); i++)
      place(key_of[i], i);
  });

  auto checksum_of = [&](uint32_t member) { return (*functions[member]).root().checksum(); };
  auto build = [&](size_t index, VersionedBuilder &builder, std::vector<OwnedFunction> &out) {
    std::span<const uint32_t> all = members_by_key[index];
    const NewKey &key = new_keys[all.front()];
    if (all.size() == 1 && !rename && already_fits(*functions[all.front()], key)) {
      out.push_back(std::move(functions[all.front()]));
      return;
    }
    std::vector<uint32_t> members(all.begin(), all.end());
    for_each_checksum(members, checksum_of, [&](std::span<const uint32_t> version) {
      builder.start(key.name, key.callers);
      for (uint32_t member : version) {
        add_without_attributes(builder, *functions[member], rename);
        if (new_keys[member].keeps_attributes)
          builder.add_attributes(NodeId::Root, (*functions[member]).root().attributes());
      }
      out.emplace_back(builder.finish());
    });
  };
  functions = build_functions(keys.size(), threads, build);
}

} // namespace sprof
