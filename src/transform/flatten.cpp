// Gives each function one record, with no contexts and no inlinees.
#include "profile/descriptions.h"
#include "support/containers/groups.h"
#include "transform/regroup.h"

#include <algorithm>
#include <utility>

namespace sprof {
namespace {

// The copies of a function lie all over memory. Fetching those of this many functions at once
// overlaps the cache misses.
constexpr size_t kPrefetchedFunctions = 16;

// Adds one copy of a function to its flat record, with a call in place of each inlinee.
void add_outlined(FunctionBuilder &builder, Node copy) {
  add_counts(builder, NodeId::Root, copy);
  uint64_t total = copy.total();
  for (Node inlinee : copy.inlinees())
    total = with_new_part(total, inlinee, add_call_for(builder, NodeId::Root, inlinee));
  builder.add_total(NodeId::Root, total);
  builder.add_attributes(NodeId::Root, copy.attributes() & ~kAlsoInBaseProfile);
}

// The checksum of all the copies that have one, or 0 if they differ.
uint64_t sole_checksum(std::span<const Node> copies) {
  uint64_t sole = 0;
  for (Node copy : copies) {
    if (sole == 0)
      sole = copy.checksum();
    else if (copy.checksum() != 0 && copy.checksum() != sole)
      return 0;
  }
  return sole;
}

// Replaces the functions by one for each name, the sum of its record and its inlined copies.
void outline_inlinees(LooseProfile &nested, unsigned threads) {
  uint32_t name_count = nested.profile.names().size();
  auto place_all = [&](auto &&place) {
    for (const OwnedFunction &function : nested.functions)
      for (Node node : (*function).nodes())
        place(index_of(node.name()), node);
  };
  Groups<Node> copies_by_name(name_count, place_all, detail::Access::null_node());
  std::vector<NameId> names;
  for (uint32_t id = 0; id < name_count; id++)
    if (!copies_by_name[id].empty())
      names.push_back(NameId{id});

  auto prefetch_from = [&](size_t first) {
    for (size_t i = first; i < std::min(first + kPrefetchedFunctions, names.size()); i++) {
      for (Node copy : copies_by_name[index_of(names[i])]) {
        __builtin_prefetch(copy.lines().data());
        __builtin_prefetch(copy.targets().data());
      }
    }
  };
  auto build = [&](size_t index, VersionedBuilder &builder, std::vector<OwnedFunction> &out) {
    if (index % kPrefetchedFunctions == 0)
      prefetch_from(index);
    std::span<const Node> all = copies_by_name[index_of(names[index])];
    std::vector<Node> copies(all.begin(), all.end());
    // The head is estimated from a whole sum, so copies with no checksum join a sole version now.
    // In a line profile they would take its description, though they may be of other code.
    uint64_t sole = has_line_descriptions(nested.profile) ? 0 : sole_checksum(copies);
    auto checksum_of = [&](Node copy) { return copy.checksum() != 0 ? copy.checksum() : sole; };
    for_each_checksum(copies, checksum_of, [&](std::span<const Node> version) {
      builder.start(names[index]);
      for (Node copy : version)
        add_outlined(builder, copy);
      // An inlined copy has no head, so the sum's is estimated from its lines.
      builder.add_head(builder.finish().root().head_estimate());
      out.emplace_back(builder.finish());
    });
  };
  nested.functions = build_functions(names.size(), threads, build);
}

// Replaces the contexts by one function for each name.
void sum_contexts(LooseProfile &contexts, unsigned threads) {
  std::vector<NewKey> new_keys;
  new_keys.reserve(contexts.functions.size());
  // A context's attributes say how it was inlined into callers that a flat record does not have.
  for (const OwnedFunction &context : contexts.functions)
    new_keys.push_back({.name = (*context).name(), .callers = {}, .keeps_attributes = false});
  regroup(contexts.functions, new_keys, threads);
  contexts.profile.traits().context_sensitive = false;
}

} // namespace

Result<Profile> flatten(const Source &source, const TransformOptions &options) {
  SPROF_TRY(LooseProfile result, take_apart(source, options.threads));
  if (source.traits().context_sensitive)
    sum_contexts(result, options.threads);
  else
    outline_inlinees(result, options.threads);
  return assemble(std::move(result), options);
}

} // namespace sprof
