#include "recording/profile/record_set.h"

#include "profile/counts.h"
#include "support/containers/groups.h"
#include "support/containers/runs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace sprof::recording {
namespace {

constexpr uint32_t kEntryProbe = 1;

/// clang makes up a function of such a name for each file, to initialise its variables. One record
/// for them all would describe none.
bool is_made_for_each_file(std::string_view name) {
  return name.starts_with("__cxx_global_var_init") || name.starts_with("__tls_init");
}

uint64_t product(uint64_t count, uint64_t factor) { return saturated(Wide{count} * factor); }

} // namespace

uint32_t RecordSet::node_for(uint32_t parent, Location site, std::string_view name) {
  NameId id = profile_.names().intern(name);
  auto [found, is_new] = node_by_key_.try_emplace(
      {parent, site.line, site.discriminator, index_of(id)}, nodes_.size());
  if (is_new)
    nodes_.push_back({id, parent, site});
  return found->second;
}

// A scope gets a node only once it has something to hold.
uint32_t RecordSet::node_for(const binary::LocationMap &map, uint32_t scope) {
  llvm::SmallVector<uint32_t> missing;
  for (std::optional at = scope; at && node_by_scope_[*at] == kNoNode; at = map.scopes[*at].parent)
    missing.push_back(*at);
  for (uint32_t index : llvm::reverse(missing)) {
    const binary::Scope &each = map.scopes[index];
    uint32_t parent = each.parent ? node_by_scope_[*each.parent] : kNoNode;
    node_by_scope_[index] = node_for(parent, each.site, each.name);
    nodes_[node_by_scope_[index]].checksum = each.checksum;
  }
  return node_by_scope_[scope];
}

void RecordSet::add_code(const binary::Code &code, const binary::LocationMap &map,
                         std::span<const uint64_t> runs,
                         std::span<const FunctionSamples::Call> calls) {
  node_by_scope_.assign(map.scopes.size(), kNoNode);
  if (!runs.empty())
    add_counts(code, map, runs);
  add_calls(calls, code, map);
}

/// A few probes that are listed apart would pass for the whole profile of a function that has no
/// other.
bool RecordSet::is_stray(const binary::Scope &scope) const {
  return has_probes() && !sampled_names_.contains(scope.listed_under);
}

void RecordSet::add_counts(const binary::Code &code, const binary::LocationMap &map,
                           std::span<const uint64_t> counts) {
  size_t first_line = lines_.size();
  for (const binary::InstructionLocation &each : map.locations) {
    if (is_stray(map.scopes[each.scope]))
      continue;
    uint32_t node = node_for(map, each.scope);
    uint64_t runs = counts[each.instruction];
    uint64_t bytes = code.instructions[each.instruction].size;
    add_to(nodes_[node].total, has_probes() ? runs : product(runs, bytes));
    if (has_probes() && each.location.line == kEntryProbe)
      add_to(nodes_[node].head, runs);
    NodeLine line{node, {each.location, product(runs, each.duplication)}};
    // Neighbouring instructions mostly share a line, which leaves less to sort.
    if (!lines_.empty() && lines_.back().key() == line.key())
      combine(lines_.back(), line);
    else
      lines_.push_back(line);
  }
  combine_lines(first_line);
}

void RecordSet::add_calls(std::span<const FunctionSamples::Call> calls, const binary::Code &code,
                          const binary::LocationMap &map) {
  for (const FunctionSamples::Call &call : calls) {
    std::optional<uint32_t> instruction = code.instruction_at(call.address);
    if (!instruction)
      continue;
    auto here = std::ranges::equal_range(map.locations, *instruction, {},
                                         &binary::InstructionLocation::instruction);
    auto site = std::ranges::find_if(here, [&](const binary::InstructionLocation &each) {
      return each.takes_calls && !is_stray(map.scopes[each.scope]);
    });
    if (site == here.end())
      continue;
    // The compiler looks for a probe's targets without its discriminator.
    Location location = has_probes() ? Location{site->location.line, 0} : site->location;
    targets_.push_back(
        {node_for(map, site->scope), {location, profile_.names().intern(call.callee), call.count}});
  }
}

void RecordSet::add_function(std::string_view name, uint64_t entries) {
  if (has_probes())
    sampled_names_.insert(name);
  else if (entries != 0)
    add_to(nodes_[node_for(kNoNode, {}, name)].head, entries);
}

void RecordSet::combine(NodeLine &into, const NodeLine &from) const {
  uint64_t &count = into.line.count;
  count = has_probes() ? saturating_add(count, from.line.count) : std::max(count, from.line.count);
}

/// Leaves one line for each node and location, among those from `first` on.
void RecordSet::combine_lines(size_t first) {
  size_t left = sort_and_sum(
      std::span(lines_).subspan(first), [](const NodeLine &each) { return each.key(); },
      [&](NodeLine &into, const NodeLine &from) { combine(into, from); });
  lines_.resize(first + left);
}

// A sample's oldest branch has no range before it, so a line can have more calls than runs. LLVM
// makes up the difference in a record's own body only.
void RecordSet::raise_lines_to_their_calls() {
  std::vector<NodeLine> new_lines;
  for_each_run(targets_, &NodeTarget::key, [&](std::span<const NodeTarget> run) {
    if (nodes_[run.front().node].parent != kNoNode)
      return;
    NodeLine calls{run.front().node, {run.front().target.location}};
    for (const NodeTarget &each : run)
      add_to(calls.line.count, each.target.count);
    auto line = std::ranges::lower_bound(lines_, calls.key(), {}, &NodeLine::key);
    if (line != lines_.end() && line->key() == calls.key())
      line->line.count = std::max(line->line.count, calls.line.count);
    else
      new_lines.push_back(calls);
  });
  llvm::append_range(lines_, new_lines);
  combine_lines(0);
}

void RecordSet::sum_totals(Format format) {
  if (format == Format::Gcov) {
    for (Node &node : nodes_)
      node.total = 0;
    for (const NodeLine &each : lines_)
      add_to(nodes_[each.node].total, each.line.count);
  }
  for (const Node &node : llvm::reverse(nodes_))
    if (node.parent != kNoNode)
      add_to(nodes_[node.parent].total, node.total);
}

void RecordSet::add_body(uint32_t node, NodeId built, FunctionBuilder &builder) const {
  builder.add_total(built, nodes_[node].total);
  builder.set_checksum(built, nodes_[node].checksum);
  for (const NodeLine &each : std::ranges::equal_range(lines_, node, {}, &NodeLine::node))
    builder.add_line(built, each.line.location, each.line.count);
  for (const NodeTarget &each : std::ranges::equal_range(targets_, node, {}, &NodeTarget::node))
    builder.add_target(built, each.target.location, each.target.name, each.target.count);
}

void RecordSet::attach(std::vector<CodeDescription> descriptions) {
  std::vector<uint64_t> checksums(profile_.names().size());
  for (CodeDescription &description : descriptions)
    if (std::optional<NameId> name = profile_.names().find(description.name)) {
      checksums[index_of(*name)] = description.checksum;
      profile_.set_description(*name, description.checksum, std::move(description.bytes));
    }
  if (!has_probes())
    for (Node &node : nodes_)
      node.checksum = checksums[index_of(node.name)];
}

Profile RecordSet::finish(Format format, std::vector<CodeDescription> descriptions) && {
  attach(std::move(descriptions));
  node_by_key_ = decltype(node_by_key_)();
  combine_lines(0);
  std::ranges::sort(targets_, {}, &NodeTarget::key);
  raise_lines_to_their_calls();
  sum_totals(format);

  // The roots are the group after the last node's.
  Groups<uint32_t> children(nodes_.size() + 1, [&](auto place) {
    for (uint32_t node = 0; node < nodes_.size(); node++)
      if (!is_made_for_each_file(profile_.names()[nodes_[node].name].text()))
        place(std::min<size_t>(nodes_[node].parent, nodes_.size()), node);
  });
  FunctionBuilder builder;
  for (uint32_t root : children[nodes_.size()]) {
    builder.start(nodes_[root].name);
    builder.add_head(nodes_[root].head);
    for (std::vector pending = {std::pair(root, NodeId::Root)}; !pending.empty();) {
      auto [node, built] = pending.back();
      pending.pop_back();
      add_body(node, built, builder);
      for (uint32_t child : children[node])
        pending.emplace_back(child,
                             builder.add_inlinee(built, nodes_[child].site, nodes_[child].name));
    }
    profile_.add(builder.finish());
  }
  return std::move(profile_);
}

} // namespace sprof::recording
