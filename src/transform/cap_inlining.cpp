// Limits how deep and how wide a profile tells the compiler to inline.
//
// What passes a cap is cut off, and becomes a part of its function's own record. That record is the
// sum of such parts, and the sum may have more inlinees at one call than any part had. So cutting
// and summing are repeated until nothing is cut. Each round only moves samples nearer to a root.
#include "profile/counts.h"
#include "sprof/edit.h"
#include "transform/hotter.h"
#include "transform/regroup.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <utility>

namespace sprof {
namespace {

bool is_too_deep(const InlineCaps &caps, size_t depth) {
  return caps.max_depth && depth > *caps.max_depth;
}

/// Those of `callees`, which share a call, that are too cold to stay inlined.
std::vector<NameId> coldest(std::vector<NamedCount> callees, const InlineCaps &caps,
                            const Names &names) {
  std::vector<NameId> cold;
  if (!caps.max_inlinees || callees.size() <= *caps.max_inlinees)
    return cold;
  std::ranges::sort(callees, [&](NamedCount a, NamedCount b) { return is_hotter(names, a, b); });
  for (NamedCount callee : std::span(callees).subspan(*caps.max_inlinees))
    cold.push_back(callee.name);
  std::ranges::sort(cold);
  return cold;
}

/// Cuts one function into a capped copy of itself, and a capped record for each inlinee that goes.
class InlineeCutter {
public:
  InlineeCutter(const InlineCaps &caps, const Names &names, VersionedBuilder &builder)
      : caps_(caps), names_(names), builder_(builder) {}

  /// Returns whether anything was cut.
  bool cut(Function function, std::vector<OwnedFunction> &out) {
    builder_.start(function.name(), function.callers());
    builder_.add_head(function.head());
    builder_.add_attributes(NodeId::Root, function.root().attributes());
    add_capped(NodeId::Root, function.root(), function.callers().size());
    out.emplace_back(builder_.finish());

    bool has_cut = !cut_off_.empty();
    while (!cut_off_.empty()) {
      Node inlinee = cut_off_.back();
      cut_off_.pop_back();
      // Its attributes say how it was inlined, and so do not go with it.
      builder_.start(inlinee.name());
      builder_.add_head(inlinee.head_estimate());
      add_capped(NodeId::Root, inlinee, 0);
      out.emplace_back(builder_.finish());
    }
    return has_cut;
  }

private:
  /// Returns the new total.
  uint64_t add_capped(NodeId node, Node from, size_t depth) {
    add_counts(builder_, node, from);
    uint64_t total = from.total();
    std::vector<Node> inlinees(from.inlinees().begin(), from.inlinees().end());
    for_each_run(inlinees, &Node::site, [&](std::span<const Node> call) {
      std::vector<NameId> cold;
      if (caps_.max_inlinees && call.size() > *caps_.max_inlinees)
        cold = coldest(weigh(call), caps_, names_);
      for (Node inlinee : call) {
        bool goes =
            is_too_deep(caps_, depth + 1) || std::ranges::binary_search(cold, inlinee.name());
        total = with_new_part(total, inlinee,
                              goes ? cut_off(node, inlinee) : keep(node, inlinee, depth + 1));
      }
    });
    builder_.add_total(node, total);
    return total;
  }

  /// The versions of an inlinee are weighed together.
  static std::vector<NamedCount> weigh(std::span<const Node> call) {
    std::vector<NamedCount> callees;
    for (Node inlinee : call) {
      if (callees.empty() || callees.back().name != inlinee.name())
        callees.push_back({inlinee.name()});
      add_to(callees.back().count, inlinee.total());
    }
    return callees;
  }

  uint64_t keep(NodeId parent, Node inlinee, size_t depth) {
    NodeId copy = builder_.add_inlinee(parent, inlinee.site(), inlinee.name());
    builder_.add_attributes(copy, inlinee.attributes());
    return add_capped(copy, inlinee, depth);
  }

  uint64_t cut_off(NodeId parent, Node inlinee) {
    // Such a copy repeats samples that its function's record has already.
    if ((inlinee.attributes() & kAlsoInBaseProfile) == 0)
      cut_off_.push_back(inlinee);
    return add_call_for(builder_, parent, inlinee);
  }

  const InlineCaps &caps_;
  const Names &names_;
  VersionedBuilder &builder_;
  std::vector<Node> cut_off_;
};

/// The tree that the keys of contexts spell out, whether or not each caller has a record.
class ContextTree {
public:
  explicit ContextTree(std::span<const OwnedFunction> contexts) {
    for (const OwnedFunction &context : contexts) {
      uint32_t at = kTop;
      Location site;
      for (const Frame &caller : (*context).callers()) {
        at = add(at, site, caller.name, (*context).total());
        site = caller.location;
      }
      leaves_.push_back(add(at, site, (*context).name(), (*context).total()));
    }
  }

  /// For each context, how many of its callers come after the last cut.
  std::vector<uint32_t> callers_to_keep(const InlineCaps &caps, const Names &names) const {
    std::vector<uint32_t> depths(totals_.size());
    // A parent has a lower number than its children, so it comes first.
    std::vector<std::pair<Edge, uint32_t>> edges(children_.begin(), children_.end());
    auto call_of_edge = [](const auto &edge) {
      return std::pair(edge.first.parent, edge.first.site);
    };
    for_each_run(edges, call_of_edge, [&](std::span<const std::pair<Edge, uint32_t>> call) {
      uint32_t parent = call.front().first.parent;
      if (parent == kTop || is_too_deep(caps, size_t{depths[parent]} + 1))
        return;
      std::vector<NamedCount> callees;
      for (const auto &[edge, child] : call)
        callees.push_back({edge.callee, totals_[child]});
      std::vector<NameId> cold = coldest(std::move(callees), caps, names);
      for (const auto &[edge, child] : call)
        if (!std::ranges::binary_search(cold, edge.callee))
          depths[child] = depths[parent] + 1;
    });
    std::vector<uint32_t> kept;
    kept.reserve(leaves_.size());
    for (uint32_t leaf : leaves_)
      kept.push_back(depths[leaf]);
    return kept;
  }

private:
  /// The parent of the outermost callers.
  static constexpr uint32_t kTop = 0;

  struct Edge {
    uint32_t parent = kTop;
    Location site;
    NameId callee = {};

    friend auto operator<=>(const Edge &, const Edge &) = default;
  };

  uint32_t add(uint32_t parent, Location site, NameId callee, uint64_t total) {
    auto [edge, is_new] =
        children_.try_emplace({parent, site, callee}, static_cast<uint32_t>(totals_.size()));
    if (is_new)
      totals_.push_back(0);
    add_to(totals_[edge->second], total);
    return edge->second;
  }

  std::map<Edge, uint32_t> children_;
  std::vector<uint64_t> totals_ = {0}; ///< By node, with all that is below it.
  std::vector<uint32_t> leaves_;       ///< By context.
};

/// Returns whether anything was cut. So does cut_inlinees().
bool cut_contexts(LooseProfile &loose, const InlineCaps &caps, unsigned threads) {
  std::vector<uint32_t> kept =
      ContextTree(loose.functions).callers_to_keep(caps, loose.profile.names());
  std::vector<NewKey> keys;
  bool has_cut = false;
  for (size_t i = 0; i < kept.size(); i++) {
    Function context = *loose.functions[i];
    bool is_shortened = kept[i] < context.callers().size();
    bool loses_its_caller = is_shortened && kept[i] == 0;
    keys.push_back({context.name(), context.callers().last(kept[i]), !loses_its_caller});
    has_cut |= is_shortened;
  }
  if (has_cut)
    regroup(loose.functions, keys, threads);
  return has_cut;
}

bool cut_inlinees(LooseProfile &loose, const InlineCaps &caps, unsigned threads) {
  std::atomic<bool> has_cut = false;
  auto cut = [&](size_t index, VersionedBuilder &builder, std::vector<OwnedFunction> &out) {
    OwnedFunction function = std::move(loose.functions[index]);
    if ((*function).node_count() == 1)
      out.push_back(std::move(function));
    else if (InlineeCutter(caps, loose.profile.names(), builder).cut(*function, out))
      has_cut = true;
  };
  loose.functions = build_functions(loose.functions.size(), threads, cut);
  if (!has_cut)
    return false;
  std::vector<NewKey> keys;
  keys.reserve(loose.functions.size());
  for (const OwnedFunction &part : loose.functions)
    keys.push_back({(*part).name(), (*part).callers()});
  regroup(loose.functions, keys, threads);
  return true;
}

} // namespace

Result<Profile> cap_inlining(const Source &source, const InlineCaps &caps,
                             const TransformOptions &options) {
  SPROF_TRY(LooseProfile loose, take_apart(source, options.threads));
  for (bool has_cut = true; has_cut;) {
    has_cut = source.traits().context_sensitive && cut_contexts(loose, caps, options.threads);
    has_cut |= cut_inlinees(loose, caps, options.threads);
  }
  return assemble(std::move(loose), options);
}

} // namespace sprof
