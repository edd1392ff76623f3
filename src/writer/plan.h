// What every writer must know before its first byte: which names are used, their order, the order
// of the functions, and what the functions hold. One visit finds it all.
#pragma once

#include "profile/descriptions.h"
#include "sprof/writer.h"
#include "support/bytes.h"

#include <functional>
#include <vector>

namespace sprof {

/// Files list call targets by count, largest first and then by name, and vtables by name.
enum class TargetOrder : uint8_t { ByCount, ByName };

struct Plan {
  struct Entry {
    uint64_t total = 0;
    uint32_t key = 0; ///< A position in `contexts` if keys are contexts, and otherwise in `names`.
    FunctionIndex index = {};
    uint32_t items = 0; ///< Nodes, lines and targets.
    bool has_inlinees = false;
    bool has_versions = false; ///< Set only if the output holds versions.
  };

  /// What some function has.
  struct Contents {
    bool vtables = false;
    bool checksums = false;
    bool attributes = false;
    bool inlinee_metadata = false;
    uint32_t discriminator_bits = 0; ///< The OR of all discriminators.
    uint32_t site_line_bits = 0;     ///< The OR of the line offsets of all inlinees.
  };

  struct Description {
    DescribedBody body;
    /// It is that of all the nodes of its name, so the file need not say which it belongs to. A
    /// node with no checksum does not count in a probe-based profile, whose records show that.
    bool is_sole = false;
  };

  const Source &source;
  const WriteOptions &options;

  /// Largest total first and then by key, or by key alone if has_context_groups().
  std::vector<Entry> functions = {};
  std::vector<Name> names = {}; ///< Those in use, in name order.
  /// Those that only hidden versions use, in name order, if the output holds versions.
  std::vector<Name> hidden_names = {};
  /// By NameId: the position in `names`, which `hidden_names` continues.
  std::vector<uint32_t> ranks = {};
  /// In context order, with ranks for names. The last frame of each is the function itself.
  std::vector<std::vector<Frame>> contexts = {};
  /// Those that some node refers to, by rank and then checksum, if the output holds descriptions.
  std::vector<Description> descriptions = {};
  Summary summary = {}; ///< Only for the formats that store one.
  Contents contents = {};
  /// Two ids in use have the same name, or two functions the same key. Nothing else can then be
  /// relied on.
  bool has_duplicate_names = false;

  static Result<Plan> make(const Source &source, const WriteOptions &options);

  uint32_t rank(NameId id) const { return ranks[index_of(id)]; }
  bool has_bare_guids() const { return !names.empty() && !names[0].has_text(); }
  /// The version that a gcov output has.
  uint32_t gcov_version() const;
  bool is_gcov_3() const;
  bool has_own_sections() const { return options.format == Format::ExtBinary && options.index; }
  /// Whether the index describes contexts by groups, for which their records must be in order.
  bool has_context_groups() const { return has_own_sections() && !contexts.empty(); }
  bool holds_descriptions() const { return has_own_sections() && options.descriptions; }
  /// A described line profile has nothing but its descriptions to tell versions apart.
  bool holds_versions() const {
    return has_line_descriptions(source) ? holds_descriptions() : has_own_sections();
  }
  /// Whether an inlinee has a checksum or attributes, which LLVM's sections drop inside a context.
  /// Checksums that come from descriptions are stored with those, and do not count.
  bool has_inlinee_metadata(Function function) const;

  /// Appends one function's bytes. `position` is that of its entry in the span being encoded.
  using Encoder =
      std::function<Result<void>(Function function, size_t position, Bytes &out, Bytes &metadata)>;
  using Collector = std::function<Result<void>(std::string_view out, std::string_view metadata)>;

  /// Encodes functions in parallel, and hands their bytes to `collect` in order. `metadata` is a
  /// second stream, for extended binary, which stores it in a section of its own.
  Result<void> encode(std::span<const Entry> entries, const Encoder &encode,
                      const Collector &collect) const;

  /// Calls `visit(Node)` for the inlinees of `node` in file order: by site, name and checksum.
  template <class Visit> void for_each_inlinee(Node node, Visit &&visit) const {
    NodeRange inlinees = node.inlinees();
    for (auto at = inlinees.begin(); at != inlinees.end();) {
      Node first = *at;
      if (++at == inlinees.end() || (*at).site() != first.site()) [[likely]] {
        visit(first);
        continue;
      }
      // Inlinees at one site are stored by name id, which is not the order of the names.
      std::vector<Node> same_site = {first};
      for (; at != inlinees.end() && (*at).site() == first.site(); ++at)
        same_site.push_back(*at);
      std::ranges::sort(same_site, {}, [&](Node inlinee) {
        return std::pair(rank(inlinee.name()), inlinee.checksum());
      });
      for (Node inlinee : same_site)
        visit(inlinee);
    }
  }

  /// Calls `visit(const Target &)` for targets of one location in that order.
  template <class Visit>
  void for_each_target(std::span<const Target> targets, TargetOrder order, Visit &&visit) const {
    if (targets.size() == 1)
      return visit(targets[0]);
    std::vector<Target> sorted(targets.begin(), targets.end());
    std::ranges::sort(sorted, {}, [&](const Target &target) {
      // The complement sorts the largest count first.
      return std::pair(order == TargetOrder::ByCount ? ~target.count : 0, rank(target.name));
    });
    for (const Target &target : sorted)
      visit(target);
  }
};

/// Cuts the targets at `location` from the front of `targets`.
inline std::span<const Target> take_targets(std::span<const Target> &targets, Location location) {
  size_t count = 0;
  while (count < targets.size() && targets[count].location == location)
    count++;
  return std::exchange(targets, targets.subspan(count)).first(count);
}

} // namespace sprof
