// Writes a Match into a profile. It uses only what the public Match says.
//
// Each version of each old function is copied once for each of its successors, with its names and
// locations translated. Samples at a location that is gone are dropped, except for an inlined copy,
// which joins its function's own record. Copies that end up with one name and place are summed as
// profile/versions.h describes, so counts with different checksums never mix.
#include "names/name_list.h"
#include "profile/counts.h"
#include "profile/gcov_symbols.h"
#include "profile/node_portion.h"
#include "profile/versions.h"
#include "support/parallel.h"
#include "transform/carried_descriptions.h"
#include "transform/frame_versions.h"
#include "transform/successors.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

namespace sprof {
namespace {

/// What one function of the source becomes.
struct RepairedParts {
  std::vector<OwnedFunction> records;
  /// Inlined copies whose call is gone, each as a part of its function's own record.
  std::vector<OwnedFunction> outlined;
  std::vector<KeptDescription> descriptions;
};

/// Divides a node's total, which in a line profile also weighs the size of the code, among its
/// lines.
class LineShares {
public:
  explicit LineShares(Node node) : own_(node.total()) {
    for (Node inlinee : node.inlinees())
      own_ = floored_difference(own_, inlinee.total());
    for (const Line &line : node.lines())
      lines_ += double(line.count);
  }

  /// The part of the total for a line with this count, and at least the count itself.
  uint64_t of(uint64_t count) const {
    return std::max(count, Portion{0, double(count) / lines_}.of(own_));
  }

private:
  uint64_t own_;     ///< The total without the inlinees.
  double lines_ = 1; ///< The sum of the line counts, plus 1 so that it can divide.
};

/// The part of a node's total that goes with `portion`.
uint64_t total_of(Node node, const NodePortion &portion) {
  if (portion.shares.empty())
    return portion.common.of(node.total());
  LineShares shares(node);
  uint64_t total = 0;
  for (const Line &line : node.lines())
    add_to(total, portion.of_count_at(line.location).of(shares.of(line.count)));
  for (Node inlinee : node.inlinees())
    add_to(total, portion.of_calls_at(inlinee.site()).of(inlinee.total()));
  return total;
}

/// Repairs one function of the old profile. `map` is always that of the old node being read, and
/// `portion` the part of its counts that the record being built gets.
class FunctionRepairer {
public:
  FunctionRepairer(const Successors &successors, const FrameVersions &frames,
                   const CarriedDescriptions &descriptions, bool probes, FunctionBuilder &builder,
                   RepairedParts &out)
      : successors_(successors), frames_(frames), descriptions_(descriptions), probes_(probes),
        builder_(builder), out_(out) {}

  void add_function(Function function) {
    if (!function.callers().empty()) {
      add_context(function);
      return;
    }
    std::span<const Successor> list = successors_.of(successors_.from_old(function.name()));
    if (list.empty())
      add_record(function, successors_.main_successor(function.name()), {});
    for (const Successor &successor : list)
      if (!successor.portion.empty())
        add_record(function, successor, {});
  }

private:
  /// A context says who the caller is, so it is not divided: it goes whole to that caller's callee.
  void add_context(Function context) {
    std::span<const Frame> old_callers = context.callers();
    std::vector<Frame> new_callers;
    Successor current = successors_.main_successor(old_callers[0].name);
    for (size_t i = 0; i < old_callers.size(); i++) {
      Location site = old_callers[i].location;
      NameId callee = i + 1 < old_callers.size() ? old_callers[i + 1].name : context.name();
      const LocationMap *map = current.map_for(frames_.checksum_of(old_callers[i], callee));
      new_callers.push_back({current.name, moved(map, site).value_or(site)});
      current =
          successors_.callee_at(map, site, callee).value_or(successors_.main_successor(callee));
    }
    current.portion = {};
    add_record(context, current, new_callers);
  }

  /// The new location in the same function, if there is one.
  std::optional<Location> moved(const LocationMap *map, Location from) const {
    if (!map)
      return from;
    std::optional<Location> to = moved(map->moves, from);
    return !to && is_wrapped_offset(from, probes_) && !map->joins_caller ? from : to;
  }

  static std::optional<Location> moved(std::span<const Move> moves, Location from) {
    std::optional<Location> to = destination(moves, base_of(from));
    if (to)
      to->discriminator |= from.discriminator & ~kBaseDiscriminatorMask;
    return to;
  }

  void add_record(Function function, const Successor &successor, std::span<const Frame> callers) {
    NodePortion portion{successor.portion};
    if (const LocationMap *map = successor.map_for(function.root().checksum());
        map && callers.empty())
      portion.shares = map->shares;
    if (callers.empty())
      portion.common = cool(function.root(), successors_.cooling_of(function.name()).record_share,
                            portion.common);
    if (portion.common.empty())
      return;
    builder_.start(successor.name, callers);
    builder_.add_head(successor.gets_piece ? 0 : portion.common.of(function.head()));
    add_node(builder_, NodeId::Root, function.root(), successor, portion);
    out_.records.emplace_back(builder_.finish());
  }

  /// Returns the part of `portion` that a node keeps if it cools down to `share`. What was inlined
  /// into the rest may be called from elsewhere now, and so is outlined.
  Portion cool(Node node, double share, Portion portion) {
    if (share >= 1)
      return portion;
    for (Node inlinee : node.inlinees())
      outline(inlinee, portion.after(share));
    return portion.first(share);
  }

  /// Where a node's samples go: its own successor, or a helper in it.
  struct NewPlace {
    NodeId node;
    Location location;
  };

  /// Adds the old node `from` to `to`. Like add_contents() and add_inlinee(), it returns the part
  /// of the total that was outlined into other records.
  uint64_t add_node(FunctionBuilder &builder, NodeId to, Node from, const Successor &successor,
                    const NodePortion &portion) {
    const LocationMap *map = successor.map_for(from.checksum());
    // A profile can mix builds, and a copy that was recorded from the new code must not be moved.
    if (map && !map->joins_caller && map->checksum != 0 && map->checksum == from.checksum())
      map = nullptr;
    builder.set_checksum(
        to, descriptions_.checksum_after(from, successor.name, map, out_.descriptions));
    builder.add_attributes(to, from.attributes());
    // A wrapper has given all its code to a helper, and calls that each time it is entered.
    if (map && map->moves.empty() && map->extracted.size() == 1)
      builder.add_line(to, map->extracted[0].site, portion.common.of(from.head_estimate()));
    uint64_t total = total_of(from, portion);
    uint64_t outlined = std::min(total, add_contents(builder, to, from, map, portion));
    builder.add_total(to, total - outlined);
    return outlined;
  }

  /// Empty if the location is gone. A helper's inlinee is added each time, and the builder sums
  /// them.
  std::optional<NewPlace> place(FunctionBuilder &builder, NodeId to, const LocationMap *map,
                                Location from) const {
    if (std::optional<Location> location = moved(map, from))
      return NewPlace{to, *location};
    for (const HelperMoves &helper : map->extracted) {
      if (std::optional<Location> location = moved(helper.moves, from)) {
        NodeId node = builder.add_inlinee(to, helper.site, successors_.from_match(helper.helper));
        builder.set_checksum(node, helper.checksum);
        return NewPlace{node, *location};
      }
    }
    return std::nullopt;
  }

  uint64_t add_contents(FunctionBuilder &builder, NodeId to, Node from, const LocationMap *map,
                        const NodePortion &portion) {
    std::optional<LineShares> shares; // Only lines that move into a helper need them.
    for (const Line &line : from.lines()) {
      if (std::optional<NewPlace> at = place(builder, to, map, line.location)) {
        Portion part = portion.of_count_at(line.location);
        builder.add_line(at->node, at->location, part.of(line.count));
        if (at->node == to)
          continue;
        if (!shares)
          shares.emplace(from);
        builder.add_total(at->node, part.of(shares->of(line.count)));
      }
    }
    for (const Target &target : from.targets())
      if (std::optional<NewPlace> at = place(builder, to, map, target.location))
        if (std::optional<Successor> callee =
                successors_.callee_at(map, target.location, target.name))
          builder.add_target(at->node, at->location, callee->name,
                             portion.of_calls_at(target.location).of(target.count));
    for (const Target &vtable : from.vtables())
      if (std::optional<NewPlace> at = place(builder, to, map, vtable.location))
        builder.add_vtable(at->node, at->location, successors_.main_successor(vtable.name).name,
                           portion.of_calls_at(vtable.location).of(vtable.count));
    uint64_t outlined = 0;
    for (Node inlinee : from.inlinees())
      add_to(outlined, add_inlinee(builder, to, inlinee, map, portion.of_calls_at(inlinee.site())));
    return outlined;
  }

  uint64_t add_inlinee(FunctionBuilder &builder, NodeId to, Node inlinee, const LocationMap *map,
                       Portion portion) {
    if (portion.empty())
      return 0;
    if (const LocationMap *own = successors_.main_successor(inlinee.name()).map;
        own && own->joins_caller)
      return add_contents(builder, to, inlinee, own, {portion});
    std::optional<Successor> callee = successors_.callee_at(map, inlinee.site(), inlinee.name());
    std::optional<NewPlace> at = callee ? place(builder, to, map, inlinee.site()) : std::nullopt;
    if (!callee || !at)
      return outline(inlinee, portion);
    uint64_t outlined = add_node(builder, builder.add_inlinee(at->node, at->location, callee->name),
                                 inlinee, *callee, {portion});
    if (at->node != to)
      builder.add_total(at->node, portion.of(inlinee.total()) - outlined);
    return outlined;
  }

  /// Adds an inlined copy whose call is gone to its function's own record.
  uint64_t outline(Node inlinee, Portion portion) {
    // Such a copy repeats samples that the record has already.
    if ((inlinee.attributes() & kAlsoInBaseProfile) != 0)
      return portion.of(inlinee.total());
    double share = successors_.cooling_of(inlinee.name()).outlined_share;
    if (Portion kept = cool(inlinee, share, portion); !kept.empty()) {
      Successor successor = successors_.main_successor(inlinee.name());
      VersionedBuilder part;
      part.start(successor.name);
      part.add_head(kept.of(inlinee.head_estimate()));
      add_node(part, NodeId::Root, inlinee, successor, {kept});
      out_.outlined.emplace_back(part.finish());
    }
    return portion.of(inlinee.total());
  }

  const Successors &successors_;
  const FrameVersions &frames_;
  const CarriedDescriptions &descriptions_;
  bool probes_;
  FunctionBuilder &builder_;
  RepairedParts &out_;
};

OwnedFunction make_record(const EntryCount &entry, NameId name) {
  FunctionBuilder builder;
  builder.start(name);
  builder.add_head(entry.count);
  builder.set_checksum(NodeId::Root, entry.checksum);
  for (Location location : entry.locations) {
    builder.add_line(NodeId::Root, location, entry.count);
    builder.add_total(NodeId::Root, entry.count);
  }
  return OwnedFunction(builder.finish());
}

Result<void> add_symbols(const Source &source, const Successors &successors, Profile &out) {
  SPROF_TRY(std::vector<Name> symbols, source.symbols());
  for (Name symbol : symbols) {
    std::optional<NameId> id = out.names().find(symbol);
    std::span<const Successor> list = id ? successors.of(*id) : std::span<const Successor>();
    if (list.empty())
      out.add_symbol(symbol);
    for (const Successor &successor : list)
      out.add_symbol(out.names()[successor.name]);
  }
  return {};
}

/// Timestamps follow the samples, and files are today's where the match knows them.
GcovSymbols repaired_gcov_symbols(const GcovSymbols &old_symbols, const Match &found,
                                  const Successors &successors, const NameTable &names) {
  GcovSymbols symbols;
  for (const auto &[name, old] : old_symbols) {
    std::optional<NameId> id = names.find(name);
    std::span<const Successor> list = id ? successors.of(*id) : std::span<const Successor>();
    if (list.empty())
      carry_gcov_symbol(old, name, name, symbols);
    for (const Successor &successor : list)
      carry_gcov_symbol(old, name, names[successor.name], symbols);
  }
  for (const auto &[name, today] : found.gcov_symbols) {
    GcovSymbol &symbol = symbols[name];
    symbol = {today.symbol, today.file, symbol.timestamp};
  }
  return symbols;
}

} // namespace

Result<Profile> apply_match(const Source &profile, const Match &found, unsigned threads) {
  SPROF_CHECK(profile.prepare(threads));
  Profile out(profile.traits());
  for (const Rename &rename : found.renames)
    out.traits().unique_suffixes |= has_unique_suffix(found.names[rename.new_name]);
  Successors successors(profile.names(), found, out.names());
  if (const auto &old_symbols = profile.traits().gcov_symbols)
    out.traits().gcov_symbols =
        as_trait(repaired_gcov_symbols(*old_symbols, found, successors, out.names()));

  std::vector<RepairedParts> repaired(profile.function_count());
  std::vector<VersionedBuilder> builders(worker_count(repaired.size(), threads));
  SPROF_TRY(FrameVersions frames, FrameVersions::find(profile, successors));
  CarriedDescriptions descriptions(profile, found, successors);
  auto repair = [&](Function version, FunctionIndex index, unsigned worker) {
    FunctionRepairer(successors, frames, descriptions, profile.traits().probe_based,
                     builders[worker], repaired[index_of(index)])
        .add_function(version);
    return Result<void>();
  };
  SPROF_CHECK(for_each_version(profile, threads, repair));
  // Records come first, so that the functions keep their order.
  std::vector<OwnedFunction> functions;
  for (auto part : {&RepairedParts::records, &RepairedParts::outlined})
    for (RepairedParts &function : repaired)
      std::ranges::move(function.*part, std::back_inserter(functions));
  for (const EntryCount &entry : found.entry_counts)
    functions.push_back(make_record(entry, successors.from_match(entry.new_name)));
  adopt_functions(out, std::move(functions));

  std::vector<KeptDescription> kept;
  for (const RepairedParts &function : repaired)
    kept.insert(kept.end(), function.descriptions.begin(), function.descriptions.end());
  SPROF_CHECK(descriptions.add_to(out, std::move(kept)));
  SPROF_CHECK(add_symbols(profile, successors, out));
  for (NameId name : profile.kept_names())
    out.keep_name(out.names()[successors.main_successor(name).name]);
  // Repair moves counts and drops some, so the summary of these functions no longer holds. That of
  // a larger whole is still the best guide to what is hot.
  if (profile.has_summary_of_whole())
    out.set_stored_summary(profile.stored_summary());
  return out;
}

} // namespace sprof
