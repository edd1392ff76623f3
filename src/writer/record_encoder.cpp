#include "writer/record_encoder.h"

#include "writer/fields.h"
#include "writer/node_order.h"

#include <vector>

namespace sprof {
namespace {

// Claims room for the longest encoding of a function. An item is up to four numbers: a line or a
// target is one item, a node or a vtable entry two, and the head count and key are one more.
char *claim_for(Function function, Bytes &out) {
  constexpr size_t kNumbersPerItem = 4;
  size_t items = function.node_count() * size_t{2} + function.all_lines().size() +
                 function.all_targets().size() + function.all_vtables().size() * 2 + 1;
  return out.claim(items * kNumbersPerItem * kMaxUlebBytes);
}

class RecordEncoder {
public:
  RecordEncoder(const Plan &plan, OptionalFields fields) : plan_(plan), fields_(fields) {}

  char *store_record(char *at, Function function) const {
    // A node's vtables follow its inlinees, so it stays here until those are all written.
    struct OpenNode {
      Node node;
      uint32_t awaited_inlinees;
    };
    std::vector<OpenNode> open;
    NodeOrder order(plan_, function);
    for (uint32_t index : order.indexes()) {
      Node node = function.node(index);
      at = store_body(store_call(at, node), node);
      at = store_small(at, order.inlinee_count(index));
      if (fields_.vtables) [[unlikely]] {
        open.push_back({node, order.inlinee_count(index)});
        for (; !open.empty() && open.back().awaited_inlinees-- == 0; open.pop_back())
          at = store_vtables(at, open.back().node.vtables());
      }
    }
    return at;
  }

  char *store_metadata(char *at, Function function) const {
    if (!fields_.inlinee_metadata)
      return store_own_metadata(at, function.root());
    NodeOrder order(plan_, function);
    for (uint32_t index : order.indexes()) {
      Node node = function.node(index);
      at = store_own_metadata(store_call(at, node), node);
      at = store_small(at, order.inlinee_count(index));
    }
    return at;
  }

private:
  /// What comes before an inlinee. The root has its key instead.
  char *store_call(char *at, Node node) const {
    if (node.index() == 0)
      return at;
    return store_uleb(store_location(at, node.site()), plan_.rank(node.name()));
  }

  char *store_body(char *at, Node node) const {
    std::span<const Line> lines = node.lines();
    std::span<const Target> calls = node.targets();
    at = store_small(store_uleb(at, node.total()), lines.size());
    for (Line line : lines) {
      at = store_uleb(store_location(at, line.location), line.count);
      if (calls.empty() || calls[0].location != line.location)
        *at++ = 0; // No targets.
      else
        at = store_targets(at, take_targets(calls, line.location), TargetOrder::ByCount);
    }
    return at;
  }

  char *store_own_metadata(char *at, Node node) const {
    if (fields_.checksums)
      at = store_uleb(at, node.checksum());
    return fields_.attributes ? store_small(at, node.attributes()) : at;
  }

  char *store_targets(char *at, std::span<const Target> targets, TargetOrder order) const {
    at = store_small(at, targets.size());
    plan_.for_each_target(targets, order, [&](const Target &target) {
      at = store_uleb(store_uleb(at, plan_.rank(target.name)), target.count);
    });
    return at;
  }

  char *store_vtables(char *at, std::span<const Target> vtables) const {
    size_t sites = 0;
    for (std::span<const Target> rest = vtables; !rest.empty(); sites++)
      take_targets(rest, rest[0].location);
    at = store_small(at, sites);
    while (!vtables.empty()) {
      at = store_location(at, vtables[0].location);
      at = store_targets(at, take_targets(vtables, vtables[0].location), TargetOrder::ByName);
    }
    return at;
  }

  const Plan &plan_;
  OptionalFields fields_;
};

} // namespace

void encode_record(const Plan &plan, OptionalFields fields, Function function, uint32_t key,
                   Bytes &out) {
  char *at = store_uleb(store_uleb(claim_for(function, out), function.head()), key);
  out.set_end(RecordEncoder(plan, fields).store_record(at, function));
}

void encode_metadata(const Plan &plan, OptionalFields fields, Function function, uint32_t key,
                     Bytes &out) {
  char *at = store_uleb(claim_for(function, out), key);
  out.set_end(RecordEncoder(plan, fields).store_metadata(at, function));
}

} // namespace sprof
