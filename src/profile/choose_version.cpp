// The second step of a sum, which leaves one version of each node. See versions.h.
#include "profile/line_checksum.h"
#include "profile/versions.h"

#include <algorithm>
#include <vector>

namespace sprof {
namespace {

class VersionChooser {
public:
  VersionChooser(const Names &names, VersionedBuilder &builder, std::vector<ChecksumClash> *clashes)
      : names_(names), builder_(builder), clashes_(clashes) {}

  OwnedFunction choose_root(std::span<const OwnedFunction> versions) {
    std::vector<Node> roots;
    roots.reserve(versions.size());
    for (const OwnedFunction &version : versions)
      roots.push_back((*version).root());
    builder_.start(roots[0].name(), (*versions[0]).callers());
    for_each_kept(roots, [&](Node root) { builder_.add(root.function()); });
    return OwnedFunction(builder_.finish());
  }

  /// Chooses at the outermost inlinees that have versions, and leaves those below them as they are.
  OwnedFunction choose_outermost_inlinees(Function function) {
    builder_.start(function.name(), function.callers());
    builder_.add_head(function.head());
    copy_choosing(NodeId::Root, function.root());
    return OwnedFunction(builder_.finish());
  }

private:
  Node &heaviest_like(Node version) {
    auto kind_of = [](Node node) { return kind_of_checksum(node.checksum()); };
    auto known = std::ranges::find(heaviest_, kind_of(version), kind_of);
    return known == heaviest_.end() ? heaviest_.emplace_back(version) : *known;
  }

  /// Calls `keep` with the heaviest version of each kind, and with any that has no checksum. This
  /// is the one place where a version is hidden.
  template <class Keep> void for_each_kept(std::span<const Node> versions, Keep keep) {
    heaviest_.clear();
    for (Node version : versions) {
      Node &known = heaviest_like(version);
      known = std::ranges::max(known, version, {}, weight_of);
    }
    for (Node version : versions) {
      uint64_t chosen = heaviest_like(version).checksum();
      if (version.checksum() == chosen || version.checksum() == 0)
        keep(version);
      else if (clashes_ != nullptr)
        clashes_->push_back(
            {names_[version.name()].str(), chosen, version.checksum(), version.total()});
    }
  }

  void copy_choosing(NodeId to, Node from) {
    builder_.add_body(to, from);
    std::vector<Node> inlinees(from.inlinees().begin(), from.inlinees().end());
    for_each_run(inlinees, call_of, [&](std::span<const Node> versions) {
      NodeId copy = builder_.add_inlinee(to, versions[0].site(), versions[0].name());
      if (versions.size() == 1)
        copy_choosing(copy, versions[0]);
      else
        for_each_kept(versions, [&](Node version) { builder_.add_tree(copy, version); });
    });
  }

  const Names &names_;
  VersionedBuilder &builder_;
  std::vector<ChecksumClash> *clashes_;
  /// Of each of the few kinds of checksum, among the versions at hand.
  std::vector<Node> heaviest_;
};

} // namespace

bool has_inlinee_versions(Function function) {
  // Checksums are among the extras, which a line profile does without.
  if (data_of(function).extras == nullptr)
    return false;
  return std::ranges::any_of(function.nodes(), [](Node node) {
    NodeRange inlinees = node.inlinees();
    auto same_call = [](Node a, Node b) { return call_of(a) == call_of(b); };
    return std::adjacent_find(inlinees.begin(), inlinees.end(), same_call) != inlinees.end();
  });
}

OwnedFunction choose_heaviest(std::span<const OwnedFunction> versions, const Names &names,
                              VersionedBuilder &builder, std::vector<ChecksumClash> *clashes) {
  VersionChooser chooser(names, builder, clashes);
  OwnedFunction chosen = chooser.choose_root(versions);
  // When a version with no checksum joins the chosen one, their inlinees are summed too, which can
  // change the heaviest among those. So the choice goes from the outside in.
  while (has_inlinee_versions(*chosen))
    chosen = chooser.choose_outermost_inlinees(*chosen);
  return chosen;
}

} // namespace sprof
