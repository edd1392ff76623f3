// What every writer must know before its first byte: which names are used, their order, the order
// of the functions, and what the functions hold. One visit finds it all.
#pragma once

#include "sprof/writer.h"
#include "support/bytes.h"

#include <functional>
#include <vector>

namespace sprof {

struct Plan {
  struct Entry {
    uint64_t total = 0;
    uint32_t key = 0; ///< A position in `contexts` if keys are contexts, and otherwise in `names`.
    FunctionIndex index = {};
    uint32_t items = 0; ///< Nodes, lines and targets.
    bool has_inlinees = false;
  };

  /// What some function has.
  struct Contents {
    bool vtables = false;
    bool checksums = false;
    bool attributes = false;
    bool inlinee_metadata = false;
    uint32_t discriminator_bits = 0;
    uint32_t site_line_bits = 0;
  };

  const Source &source;
  const WriteOptions &options;

  std::vector<Entry> functions = {}; ///< Largest total first, then by key.
  std::vector<Name> names = {};      ///< Those in use, in name order.
  std::vector<uint32_t> ranks = {};  ///< By NameId: the position in `names`.
  /// In context order, with ranks for names. The last frame of each is the function itself.
  std::vector<std::vector<Frame>> contexts = {};
  Summary summary = {}; ///< Only for the formats that store one.
  Contents contents = {};
  /// Two ids in use have the same name, or two functions the same key. Nothing else can then be
  /// relied on.
  bool has_duplicate_names = false;

  static Result<Plan> make(const Source &source, const WriteOptions &options);

  uint32_t rank(NameId id) const { return ranks[index_of(id)]; }
  bool has_bare_guids() const { return !names.empty() && !names[0].has_text(); }

  /// Appends one function's bytes. `position` is that of its entry in the span being encoded.
  using Encoder =
      std::function<Result<void>(Function function, size_t position, Bytes &out, Bytes &aside)>;
  using Collector = std::function<Result<void>(std::string_view out, std::string_view aside)>;

  /// Encodes functions in parallel, and hands their bytes to `collect` in order. `aside` is a
  /// second stream, for formats that store part of a function elsewhere.
  Result<void> encode(std::span<const Entry> entries, const Encoder &encode,
                      const Collector &collect) const;

  /// Calls `visit(Node)` for the inlinees of `node` in file order: by site, then name.
  template <class Visit> void for_each_inlinee(Node node, Visit &&visit) const {
    NodeRange inlinees = node.inlinees();
    for (auto at = inlinees.begin(); at != inlinees.end();) {
      Node first = *at;
      if (++at == inlinees.end() || (*at).site() != first.site()) [[likely]] {
        visit(first);
        continue;
      }
      std::vector<Node> same_site = {first};
      for (; at != inlinees.end() && (*at).site() == first.site(); ++at)
        same_site.push_back(*at);
      std::ranges::sort(same_site, {}, [&](Node inlinee) { return rank(inlinee.name()); });
      for (Node inlinee : same_site)
        visit(inlinee);
    }
  }

  /// Calls `visit(const Target &)` for targets of one location in file order: by name, but call
  /// targets first by count, largest first.
  template <class Visit>
  void for_each_target(std::span<const Target> targets, bool by_count, Visit &&visit) const {
    if (targets.size() == 1)
      return visit(targets[0]);
    std::vector<Target> sorted(targets.begin(), targets.end());
    std::ranges::sort(sorted, {}, [&](const Target &target) {
      return std::pair(by_count ? ~target.count : 0, rank(target.name));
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

// Each writes one format, or refuses before its first byte.
Result<void> write_ext_binary(const Plan &plan, const ByteSink &sink, WriteReport &report);
Result<void> write_raw_binary(const Plan &plan, const ByteSink &sink, WriteReport &report);
Result<void> write_text(const Plan &plan, const ByteSink &sink, WriteReport &report);
Result<void> write_gcov(const Plan &plan, const ByteSink &sink, WriteReport &report);

} // namespace sprof
