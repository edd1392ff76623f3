// Gathers the records of a profile from machine code.
//
// The optimiser makes many instructions of one line, which all run when the line does. So a line's
// count is the highest of theirs, even across the copies of a function. Each copy of a probe stands
// for other runs, so those add up. A total is the sum of the probes, or of each instruction's count
// times its size in bytes, which is what LLVM's thresholds were tuned for. For GCC it is the sum
// of the lines.
#pragma once

#include "binary/location_map.h"
#include "recording/profile/code_descriptions.h"
#include "recording/profile/sampled_functions.h"
#include "sprof/profile.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

namespace sprof::recording {

class RecordSet {
public:
  explicit RecordSet(const Traits &traits) : profile_(traits) {}

  /// Adds the counts of one function's instructions, unless `runs` is empty, and its calls.
  void add_code(const binary::Code &code, const binary::LocationMap &map,
                std::span<const uint64_t> runs, std::span<const FunctionSamples::Call> calls);
  /// Notes that a function was sampled, and the calls to it. With probes, its first probe counts
  /// those instead. Give each name before any code.
  void add_function(std::string_view name, uint64_t entries);

  Profile finish(Format format, std::vector<CodeDescription> descriptions) &&;

private:
  static constexpr uint32_t kNoNode = ~uint32_t{0};

  /// A parent comes before its inlinees.
  struct Node {
    NameId name = {};
    uint32_t parent = kNoNode;
    Location site = {};
    uint64_t checksum = 0;
    /// Without its inlinees', until finish().
    uint64_t total = 0;
    uint64_t head = 0;
  };

  struct NodeLine {
    uint32_t node = 0;
    Line line;

    std::pair<uint32_t, uint64_t> key() const { return {node, line.location.key()}; }
  };

  struct NodeTarget {
    uint32_t node = 0;
    Target target;

    std::pair<uint32_t, uint64_t> key() const { return {node, target.location.key()}; }
  };

  bool has_probes() const { return profile_.traits().probe_based; }
  uint32_t node_for(uint32_t parent, Location site, std::string_view name);
  uint32_t node_for(const binary::LocationMap &map, uint32_t scope);
  void add_counts(const binary::Code &code, const binary::LocationMap &map,
                  std::span<const uint64_t> counts);
  void add_calls(std::span<const FunctionSamples::Call> calls, const binary::Code &code,
                 const binary::LocationMap &map);
  void combine(NodeLine &into, const NodeLine &from) const;
  void combine_lines(size_t first);
  void raise_lines_to_their_calls();
  void sum_totals(Format format);
  void attach(std::vector<CodeDescription> descriptions);
  bool is_stray(const binary::Scope &scope) const;
  void add_body(uint32_t node, NodeId built, FunctionBuilder &builder) const;

  Profile profile_;
  std::vector<Node> nodes_;
  /// By parent, site and name.
  llvm::DenseMap<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t>, uint32_t> node_by_key_;
  /// For the function that is being added.
  std::vector<uint32_t> node_by_scope_;
  llvm::DenseSet<llvm::StringRef> sampled_names_;
  std::vector<NodeLine> lines_;
  std::vector<NodeTarget> targets_;
};

} // namespace sprof::recording
