// Copying into a draft. A subtree is a contiguous run of each array, so it is copied whole and then
// renamed and checked for order in tight loops, which lets the look-ups of new ids overlap.
#include "profile/draft.h"

#include <algorithm>
#include <numeric>

namespace sprof::detail {
namespace {

// How far a renamed target is moved back to keep the order. A call with more targets than this is
// left to finish(), so that the insertion is never quadratic.
constexpr size_t kMaxInsertionDistance = 8;

bool is_misordered_in_call(const Target &first, const Target &second) {
  return first.location == second.location && second.name < first.name;
}

// Moves a target back to its place among those of its node, which start at `node_first`. New ids
// disturb the order only among the few targets of one location. Returns whether that was enough.
bool restore_order(Buffer<Target> &array, size_t node_first, size_t target) {
  size_t at = target;
  while (at > node_first && target - at < kMaxInsertionDistance &&
         is_misordered_in_call(array[at - 1], array[at])) {
    std::swap(array[at - 1], array[at]);
    at--;
  }
  return at == node_first || sort_key(array[at - 1]) < sort_key(array[at]);
}

} // namespace

void Draft::append_targets(Buffer<Target> &array, size_t node_first, std::span<const Target> from,
                           const NameMapper &rename) {
  size_t first = array.size();
  array.append(from);
  for (size_t i = first; i < array.size(); i++) {
    array[i].name = rename ? rename(array[i].name) : array[i].name;
    sorted &= restore_order(array, node_first, i);
  }
}

void Draft::append_body(uint32_t node, Node from, const NameMapper &rename) {
  continue_node(node);
  nodes[node].total = sum(nodes[node].total, from.total());
  if (lines.size() > nodes.back().first_line && !from.lines().empty())
    sorted &= lines.back().location < from.lines()[0].location;
  lines.append(from.lines());
  append_targets(targets, nodes.back().first_target, from.targets(), rename);
  if (from.checksum() != 0)
    extra(node).checksum = from.checksum();
  if (from.attributes() != 0)
    extra(node).attributes |= from.attributes();
  if (!from.vtables().empty())
    append_targets(vtables, last_extra().first_vtable, from.vtables(), rename);
}

void Draft::append_tree(uint32_t node, Node from, const NameMapper &rename) {
  sorted &= node + 1 == nodes.size();
  append_body(node, from, rename);
  const FunctionData &source = data_of(from.function());
  const uint32_t begin = from.index() + 1;
  const uint32_t end = source.nodes[from.index()].subtree_end;
  if (begin == end)
    return;

  // Unsigned arithmetic wraps, so these shifts may be negative.
  const auto base = static_cast<uint32_t>(nodes.size());
  const uint32_t shift = base - begin;
  const uint32_t line_shift = static_cast<uint32_t>(lines.size()) - source.nodes[begin].first_line;
  const uint32_t target_shift =
      static_cast<uint32_t>(targets.size()) - source.nodes[begin].first_target;
  lines.append(
      {source.lines + source.nodes[begin].first_line, source.lines + source.nodes[end].first_line});
  nodes.resize(end + shift);
  for (uint32_t i = begin; i < end; i++) {
    const NodeData &old = source.nodes[i];
    nodes[i + shift] = {old.total,
                        old.site,
                        rename ? rename(old.name) : old.name,
                        old.subtree_end + shift,
                        old.first_line + line_shift,
                        old.first_target + target_shift};
  }
  link_copied_nodes(node, base);

  targets.append({source.targets + source.nodes[begin].first_target,
                  source.targets + source.nodes[end].first_target});
  if (rename)
    rename_copied_targets(base, rename);

  for (uint32_t i = begin; source.extras != nullptr && i < end; i++) {
    Node old = from.function().node(i);
    extra(i + shift) = {old.checksum(), old.attributes(), static_cast<uint32_t>(vtables.size())};
    if (!old.vtables().empty())
      append_targets(vtables, vtables.size(), old.vtables(), rename);
  }
}

// Renames the targets of the nodes from `first` on.
void Draft::rename_copied_targets(uint32_t first, const NameMapper &rename) {
  size_t owner = first;
  for (size_t begin = nodes[first].first_target, i = begin; i < targets.size(); i++) {
    targets[i].name = rename(targets[i].name);
    if (i == begin || targets[i - 1].location != targets[i].location)
      continue;
    while (owner + 1 < nodes.size() && nodes[owner + 1].first_target <= i)
      owner++;
    sorted &= restore_order(targets, nodes[owner].first_target, i);
  }
}

// Fills in the parents of the nodes from `first` on, which lie below `root` and know their
// subtrees' ends, and notes whether siblings are in order.
//
// The shape of a tree cannot be predicted, so this has no loop over children. Each node takes the
// next one for its child and the one after its subtree for its sibling. Both guesses can only be
// too deep, and a deeper parent has a higher index, so the lowest guess is right.
void Draft::link_copied_nodes(uint32_t root, uint32_t first) {
  const auto end = static_cast<uint32_t>(nodes.size());
  parents.resize(end + 1);
  parents[first] = root;
  std::iota(parents.begin() + first + 1, parents.end(), first);
  for (uint32_t node = first; node < end; node++) {
    uint32_t next = nodes[node].subtree_end;
    bool is_outermost_to_end_here = parents[node] < parents[next];
    parents[next] = std::min(parents[next], parents[node]);
    if (next != end && nodes[node].site == nodes[next].site && is_outermost_to_end_here)
      sorted &= nodes[node].name < nodes[next].name;
  }
  parents.resize(end);
}

} // namespace sprof::detail
