// The C API: reading the nodes of a loaded function.
#include "c/handles.h"

#include <cstddef>

using namespace sprof;
using namespace sprof::c;

namespace {

// Arrays are handed out in place.
static_assert(sizeof(sprof_line) == sizeof(Line) &&
              offsetof(sprof_line, count) == offsetof(Line, count));
static_assert(sizeof(sprof_target) == sizeof(Target) &&
              offsetof(sprof_target, name_id) == offsetof(Target, name) &&
              offsetof(sprof_target, count) == offsetof(Target, count));
static_assert(sizeof(sprof_frame) == sizeof(Frame) &&
              offsetof(sprof_frame, location) == offsetof(Frame, location));

template <class CType, class T> const CType *hand_out(std::span<const T> items, size_t *count) {
  if (count == nullptr)
    return nullptr;
  *count = items.size();
  return reinterpret_cast<const CType *>(items.data());
}

bool has_node(const sprof_function *function, uint32_t index) {
  return function != nullptr && index < function_of(function).node_count();
}

Result<Node> node_of(const sprof_function *function, uint32_t index) {
  SPROF_REQUIRE(function);
  if (!has_node(function, index))
    return no_such_node(index);
  return function_of(function).node(index);
}

// A name that is only a GUID has no renames to follow.
Result<std::optional<Node>> find_inlinee(const sprof_reader &reader, Node parent, Location site,
                                         Name callee) {
  if (callee.has_text())
    return reader.lookup.inlinee(parent, site, callee.text());
  SPROF_TRY(std::optional<NameId> id, reader.reader.find_name(callee));
  return id ? parent.inlinee_at(site, *id) : std::nullopt;
}

} // namespace

uint64_t sprof_function_head(const sprof_function *function) {
  return function != nullptr ? function_of(function).head() : 0;
}

uint64_t sprof_function_total(const sprof_function *function) {
  return function != nullptr ? function_of(function).total() : 0;
}

const sprof_frame *sprof_function_callers(const sprof_function *function, size_t *count) {
  std::span<const Frame> callers;
  if (function != nullptr)
    callers = function_of(function).callers();
  return hand_out<sprof_frame>(callers, count);
}

bool sprof_function_node(const sprof_function *function, uint32_t index, sprof_node *node) {
  if (!has_node(function, index) || node == nullptr)
    return false;
  Node from = function_of(function).node(index);
  *node = {.name_id = index_of(from.name()),
           .subtree_end = (*from.subtree().end()).index(),
           .site = {from.site().line, from.site().discriminator},
           .total = from.total(),
           .checksum = from.checksum(),
           .attributes = from.attributes(),
           .lines = reinterpret_cast<const sprof_line *>(from.lines().data()),
           .line_count = from.lines().size(),
           .targets = reinterpret_cast<const sprof_target *>(from.targets().data()),
           .target_count = from.targets().size(),
           .vtables = reinterpret_cast<const sprof_target *>(from.vtables().data()),
           .vtable_count = from.vtables().size()};
  return true;
}

bool sprof_function_count_at(const sprof_function *function, uint32_t node, sprof_location location,
                             uint64_t *count) {
  if (!has_node(function, node) || count == nullptr)
    return false;
  std::optional<uint64_t> found = function_of(function).node(node).count_at(from_c(location));
  if (found)
    *count = *found;
  return found.has_value();
}

const sprof_target *sprof_function_targets_at(const sprof_function *function, uint32_t node,
                                              sprof_location location, size_t *count) {
  std::span<const Target> targets;
  if (has_node(function, node))
    targets = function_of(function).node(node).targets_at(from_c(location));
  return hand_out<sprof_target>(targets, count);
}

sprof_error *sprof_reader_find_inlinee(const sprof_reader *reader, const sprof_function *function,
                                       uint32_t parent, sprof_location site, sprof_name callee,
                                       uint32_t *node) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, callee, node);
    SPROF_TRY(Node caller, node_of(function, parent));
    SPROF_TRY(std::optional<Node> found,
              find_inlinee(*reader, caller, from_c(site), from_c(callee)));
    *node = found ? found->index() : 0;
    return {};
  });
}

sprof_error *sprof_reader_head_estimate(const sprof_reader *reader, const sprof_function *function,
                                        uint32_t node, uint64_t *count) {
  return guarded([&]() -> Result<void> {
    SPROF_REQUIRE(reader, count);
    SPROF_TRY(Node entered, node_of(function, node));
    bool has_contexts = reader->reader.traits().context_sensitive;
    *count = node == 0 ? entered.function().head_estimate(has_contexts) : entered.head_estimate();
    return {};
  });
}
