// Conversions between the three ways to store a callee's samples: under a calling context, inlined
// in its caller, and in its own record.
#include "support/md5.h"
#include "transform/regroup.h"

#include <algorithm>
#include <numeric>

namespace sprof {
namespace {

uint64_t floored_difference(uint64_t a, uint64_t b) { return a - std::min(a, b); }

Traits without_contexts(Traits traits) {
  traits.context_sensitive = false;
  return traits;
}

// `gives_attributes` says, by index, which contexts pass theirs on.
Result<Profile> sum_contexts(Profile &contexts, const std::vector<bool> &gives_attributes,
                             const TransformOptions &options) {
  std::vector<Part> parts;
  for (Function function : contexts.functions())
    parts.push_back({function, function.name(), {}, gives_attributes[parts.size()]});
  SPROF_TRY(Profile result, successor_of(contexts, without_contexts(contexts.traits())));
  SPROF_CHECK(add_parts(result, std::move(parts), options));
  return result;
}

// Marks for each function the context that LLVM's nesting meets first, and takes attributes from.
// It walks the trie of contexts children first, and siblings in the order of a hash.
std::vector<bool> first_in_trie(const Profile &contexts, unsigned threads) {
  std::vector<Guid> guids = hash_names(
      contexts.names().size(),
      [&](size_t id) { return contexts.names()[NameId{static_cast<uint32_t>(id)}]; }, threads);
  auto step = [&](Function context, size_t depth) {
    std::span<const Frame> callers = context.callers();
    Location site = depth == 0 ? Location() : callers[depth - 1].location;
    NameId name = depth < callers.size() ? callers[depth].name : context.name();
    return static_cast<uint64_t>(guids[index_of(name)]) +
           (33 * (uint64_t{site.discriminator} << 32 | site.line));
  };
  auto earlier = [&](Function a, Function b) {
    for (size_t depth = 0; depth <= std::min(a.callers().size(), b.callers().size()); depth++)
      if (step(a, depth) != step(b, depth))
        return step(a, depth) < step(b, depth);
    return a.callers().size() > b.callers().size();
  };

  std::span<const Function> all = contexts.functions();
  std::vector<std::optional<uint32_t>> firsts(guids.size());
  for (uint32_t i = 0; i < all.size(); i++)
    if (auto &first = firsts[index_of(all[i].name())]; !first || earlier(all[i], all[*first]))
      first = i;
  std::vector<bool> marks(all.size());
  for (std::optional<uint32_t> first : firsts)
    if (first)
      marks[*first] = true;
  return marks;
}

// Adds one copy of a function to its flat record, with a call in place of each inlinee.
void add_outlined(FunctionBuilder &builder, Node copy) {
  add_counts(builder, NodeId::Root, copy);
  uint64_t total = copy.total();
  for (Node inlinee : copy.inlinees()) {
    uint64_t calls = inlinee.head_estimate();
    builder.add_line(NodeId::Root, inlinee.site(), calls);
    builder.add_target(NodeId::Root, inlinee.site(), inlinee.name(), calls);
    total = saturating_add(floored_difference(total, inlinee.total()), calls);
  }
  builder.add_total(NodeId::Root, total);
  if (copy.attributes() != 0)
    builder.add_attributes(NodeId::Root, copy.attributes() & ~kAlsoInBaseProfile);
}

Result<Profile> outline_inlinees(Profile &nested, const TransformOptions &options) {
  // A counting sort of all nodes by name.
  std::vector<size_t> ends(size_t{nested.names().size()} + 1);
  for (Function function : nested.functions())
    for (Node node : function.nodes())
      ends[index_of(node.name())]++;
  std::vector<NameId> names;
  for (uint32_t id = 0; id < nested.names().size(); id++)
    if (ends[id] != 0)
      names.push_back(NameId{id});
  std::inclusive_scan(ends.begin(), ends.end(), ends.begin());
  std::vector<Node> nodes(ends.back(), Node(nullptr, 0));
  std::vector<size_t> starts = std::move(ends);
  for (Function function : nested.functions())
    for (Node node : function.nodes())
      nodes[--starts[index_of(node.name())]] = node;

  SPROF_TRY(Profile result, successor_of(nested, nested.traits()));
  SPROF_CHECK(build_functions(
      result, names.size(), options, [&](size_t index, FunctionBuilder &builder, Summer &summer) {
        uint32_t id = index_of(names[index]);
        std::vector<Node> copies(nodes.data() + starts[id], nodes.data() + starts[id + 1]);
        summer.drop_clashing(names[index], copies);
        builder.start(names[index]);
        for (Node copy : copies)
          add_outlined(builder, copy);
        builder.add_head(builder.finish().root().head_estimate());
        return builder.finish();
      }));
  return result;
}

// The stored contexts as a forest: a context's parent is its caller's context, if that is stored.
class ContextForest {
public:
  ContextForest(const Profile &contexts, uint32_t inlinee_attributes)
      : contexts_(contexts), inlinee_attributes_(inlinee_attributes),
        children_(contexts.function_count()), is_root_(contexts.function_count(), true) {
    for (uint32_t i = 0; i < contexts.function_count(); i++) {
      std::span<const Frame> callers = contexts.functions()[i].callers();
      if (callers.empty())
        continue;
      if (auto parent = contexts.find(callers.back().name, callers.first(callers.size() - 1))) {
        children_[index_of(*parent)].push_back(i);
        is_root_[i] = false;
      }
    }
    order_children();
  }

  bool is_root(uint32_t context) const { return is_root_[context]; }

  /// Adds a context to `node`, with the contexts below it as inlinees, and returns its new total.
  uint64_t add_nested(FunctionBuilder &builder, NodeId node, uint32_t context) const {
    Node root = contexts_.functions()[context].root();
    Body body{{root.lines().begin(), root.lines().end()},
              {root.targets().begin(), root.targets().end()}};
    uint64_t total = root.total();
    for (Node inlinee : root.inlinees())
      builder.add_tree(builder.add_inlinee(node, inlinee.site(), inlinee.name()), inlinee);
    for (uint32_t child : children_[context]) {
      Function callee = contexts_.functions()[child];
      Location site = callee.callers().back().location;
      NodeId inlinee = builder.add_inlinee(node, site, callee.name());
      builder.add_attributes(inlinee, inlinee_attributes_);
      total = saturating_add(total, add_nested(builder, inlinee, child));
      total = floored_difference(total, body.remove_call(site, callee.name()));
    }
    body.add_to(builder, node);
    for (const Target &vtable : root.vtables())
      builder.add_vtable(node, vtable.location, vtable.name, vtable.count);
    builder.add_total(node, total);
    builder.set_checksum(node, root.checksum());
    builder.add_attributes(node, root.attributes());
    return total;
  }

private:
  // A context's own lines, from which the calls that become inlinees are taken.
  struct Body {
    std::vector<Line> lines;
    std::vector<Target> targets;
    std::vector<bool> line_gone = std::vector<bool>(lines.size());
    std::vector<bool> target_gone = std::vector<bool>(targets.size());

    size_t line_index(Location site) const {
      return static_cast<size_t>(std::ranges::lower_bound(lines, site, {}, &Line::location) -
                                 lines.begin());
    }

    // Returns the samples removed. A line that is left with none goes, and all its targets too.
    uint64_t remove_call(Location site, NameId callee) {
      size_t line = line_index(site);
      if (line == lines.size() || lines[line].location != site)
        return 0;
      auto key = [](const Target &target) { return std::pair(target.location, target.name); };
      auto target = std::ranges::lower_bound(targets, std::pair(site, callee), {}, key);
      uint64_t removed = 0;
      if (target != targets.end() && key(*target) == std::pair(site, callee)) {
        removed = std::min(target->count, lines[line].count);
        target_gone[static_cast<size_t>(target - targets.begin())] = true;
      }
      lines[line].count -= removed;
      line_gone[line] = lines[line].count == 0;
      return removed;
    }

    void add_to(FunctionBuilder &builder, NodeId node) const {
      for (size_t i = 0; i < lines.size(); i++)
        if (!line_gone[i])
          builder.add_line(node, lines[i].location, lines[i].count);
      for (size_t i = 0; i < targets.size(); i++)
        if (!target_gone[i] && !line_gone[line_index(targets[i].location)])
          builder.add_target(node, targets[i].location, targets[i].name, targets[i].count);
    }
  };

  // By site and name, which spares the builder a sort. What a line loses in all is the same in any
  // order.
  void order_children() {
    for (std::vector<uint32_t> &siblings : children_)
      std::ranges::sort(siblings, {}, [&](uint32_t child) {
        Function callee = contexts_.functions()[child];
        return std::pair(callee.callers().back().location, callee.name());
      });
  }

  const Profile &contexts_;
  uint32_t inlinee_attributes_;
  std::vector<std::vector<uint32_t>> children_;
  std::vector<bool> is_root_;
};

} // namespace

Result<Profile> flatten(const Source &source, const TransformOptions &options) {
  SPROF_TRY(Profile loaded, Profile::copy_of(source));
  if (!loaded.traits().context_sensitive)
    return outline_inlinees(loaded, options);
  // A context's attributes say how it was inlined into callers that a flat record does not have.
  return sum_contexts(loaded, std::vector<bool>(loaded.function_count()), options);
}

Result<Profile> nest(const Source &source, bool merged_base_profiles,
                     const TransformOptions &options) {
  SPROF_TRY(Profile contexts, Profile::copy_of(source));
  if (!contexts.traits().context_sensitive)
    return contexts;

  ContextForest forest(contexts, merged_base_profiles ? kAlsoInBaseProfile : 0);
  std::vector<uint32_t> tops;
  for (uint32_t i = 0; i < contexts.function_count(); i++)
    if (merged_base_profiles || forest.is_root(i))
      tops.push_back(i);

  // Each tree keeps its context as its key until all those of one function are summed.
  SPROF_TRY(Profile trees, successor_of(contexts, contexts.traits()));
  SPROF_CHECK(build_functions(trees, tops.size(), options,
                              [&](size_t index, FunctionBuilder &builder, Summer &) {
                                Function top = contexts.functions()[tops[index]];
                                builder.start(top.name(), top.callers());
                                builder.add_head(top.head());
                                forest.add_nested(builder, NodeId::Root, tops[index]);
                                return builder.finish();
                              }));
  return sum_contexts(trees, first_in_trie(trees, options.threads), options);
}

Result<Profile> reduce_cold_contexts(const Source &source, const ColdContexts &cold,
                                     const TransformOptions &options) {
  if (cold.merge && cold.frames == 0)
    return Error{ErrorCode::InvalidArgument, "a cold context must keep at least one frame"};
  SPROF_TRY(Profile contexts, Profile::copy_of(source));
  if (!cold.merge && !cold.trim)
    return contexts;

  std::vector<Part> parts;
  for (Function function : contexts.functions()) {
    std::span<const Frame> callers = function.callers();
    if (function.total() >= cold.threshold)
      parts.push_back({function, function.name(), callers});
    else if (cold.merge)
      parts.push_back({function, function.name(),
                       callers.last(std::min<size_t>(callers.size(), cold.frames - 1)), false});
  }
  SPROF_TRY(Profile merged, successor_of(contexts, contexts.traits()));
  SPROF_CHECK(add_parts(merged, std::move(parts), options));
  if (!cold.merge || !cold.trim)
    return merged;

  SPROF_TRY(Profile trimmed, successor_of(merged, merged.traits()));
  for (Function function : merged.functions())
    if (function.total() >= cold.threshold)
      trimmed.add(function);
  return trimmed;
}

} // namespace sprof
