#include "sprof/builder.h"

#include "profile/draft.h"

namespace sprof {
namespace {

using detail::Draft;

uint32_t index_of(NodeId node) { return static_cast<uint32_t>(node); }

// Whether a new inlinee would come next in preorder: its parent is the last node, or the parent's
// latest inlinee is still open and sorts before it.
bool comes_next(const Draft &draft, uint32_t parent, Location site, NameId callee) {
  auto node = static_cast<uint32_t>(draft.nodes.size() - 1);
  if (node == parent)
    return true;
  while (draft.parents[node] > parent)
    node = draft.parents[node];
  return draft.parents[node] == parent &&
         std::pair(draft.nodes[node].site, draft.nodes[node].name) < std::pair(site, callee);
}

} // namespace

FunctionBuilder::FunctionBuilder() : draft_(std::make_unique<Draft>()) {}
FunctionBuilder::FunctionBuilder(FunctionBuilder &&) noexcept = default;
FunctionBuilder &FunctionBuilder::operator=(FunctionBuilder &&) noexcept = default;
FunctionBuilder::~FunctionBuilder() = default;

void FunctionBuilder::start(NameId name, std::span<const Frame> callers) {
  draft_->clear();
  draft_->head = 0;
  draft_->sorted = true;
  draft_->callers.clear();
  draft_->callers.append(callers);
  draft_->push_node(0, {}, name, 0);
}

void FunctionBuilder::add_head(uint64_t count) { draft_->head = draft_->sum(draft_->head, count); }

void FunctionBuilder::add_total(NodeId node, uint64_t count) {
  uint64_t &total = draft_->nodes[index_of(node)].total;
  total = draft_->sum(total, count);
}

void FunctionBuilder::add_line(NodeId node, Location location, uint64_t count) {
  Draft &draft = *draft_;
  draft.continue_node(index_of(node));
  if (draft.lines.size() > draft.nodes.back().first_line) {
    Line &last = draft.lines.back();
    if (last.location == location) {
      last.count = draft.sum(last.count, count);
      return;
    }
    draft.sorted &= last.location < location;
  }
  draft.lines.push_back({location, count});
}

void FunctionBuilder::add_target(NodeId node, Location location, NameId callee, uint64_t count) {
  add_line(node, location, 0);
  Target target = {location, callee, count};
  draft_->append_targets(draft_->targets, draft_->nodes.back().first_target, {&target, 1}, {});
}

void FunctionBuilder::add_vtable(NodeId node, Location location, NameId vtable, uint64_t count) {
  draft_->continue_node(index_of(node));
  Target target = {location, vtable, count};
  draft_->append_targets(draft_->vtables, draft_->last_extra().first_vtable, {&target, 1}, {});
}

NodeId FunctionBuilder::add_inlinee(NodeId parent, Location site, NameId callee) {
  draft_->sorted = draft_->sorted && comes_next(*draft_, index_of(parent), site, callee);
  return NodeId{draft_->push_node(index_of(parent), site, callee, 0)};
}

void FunctionBuilder::set_checksum(NodeId node, uint64_t checksum) {
  if (checksum != 0)
    draft_->extra(index_of(node)).checksum = checksum;
}

void FunctionBuilder::add_attributes(NodeId node, uint32_t attributes) {
  if (attributes != 0)
    draft_->extra(index_of(node)).attributes |= attributes;
}

void FunctionBuilder::add_body(NodeId node, Node from, const NameMapper &rename) {
  draft_->append_body(index_of(node), from, rename);
}

void FunctionBuilder::add_tree(NodeId node, Node from, const NameMapper &rename) {
  draft_->append_tree(index_of(node), from, rename);
}

void FunctionBuilder::start_copy(Function from, const NameMapper &rename) {
  start(rename ? rename(from.name()) : from.name(), from.callers());
  if (rename)
    for (Frame &frame : draft_->callers)
      frame.name = rename(frame.name);
  add(from, rename);
}

void FunctionBuilder::add(Function from, const NameMapper &rename) {
  add_head(from.head());
  add_tree(NodeId::Root, from.root(), rename);
}

Function FunctionBuilder::finish() { return draft_->finish(); }

} // namespace sprof
