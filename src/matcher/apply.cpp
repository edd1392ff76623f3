// Writes a Match into a profile. It uses only what the public Match says.
#include "matcher/outcome.h"
#include "profile/name_list.h"
#include "sprof/builder.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace sprof {
namespace matcher {
namespace {

/// What one old name becomes.
struct Heir {
  NameId name = {}; ///< In the output.
  Portion portion = {};
  const LocationMap *map = nullptr;
};

class Applier {
public:
  Applier(const Source &source, const Match &found)
      : source_(source), out_(source.traits()), ids_(out_.names().intern_all(source.names())),
        found_ids_(out_.names().intern_all(found.names)), heirs_(out_.names().size()) {
    for (const Rename &rename : found.renames) {
      std::vector<Heir> &heirs = heirs_[index_of(own(rename.old_name))];
      double from = heirs.empty() ? 0 : heirs.back().portion.to;
      heirs.push_back({own(rename.new_name), {from, from + rename.share}});
      if (has_unique_suffix(found.names[rename.new_name]))
        out_.traits().unique_suffixes = true;
    }
    for (uint32_t id = 0; id < heirs_.size(); id++) {
      std::vector<Heir> &heirs = heirs_[id];
      if (heirs.empty())
        continue;
      if (double given = heirs.back().portion.to; given < kWholeShare)
        heirs.push_back({NameId{id}, {given, 1}});
      heirs.back().portion.to = 1;
    }
    for (const LocationMap &map : found.maps) {
      std::vector<Heir> &heirs = heirs_[index_of(own(map.old_name))];
      auto heir = std::ranges::find(heirs, own(map.new_name), &Heir::name);
      if (heir != heirs.end())
        heir->map = &map;
      else
        heirs.push_back({own(map.new_name), {0, heirs.empty() ? 1.0 : 0.0}, &map});
    }
  }

  Result<Profile> run() && {
    SPROF_CHECK(for_each_function(source_, 1, [&](Function function, FunctionIndex, unsigned) {
      add_function(function);
      return Result<void>();
    }));
    for (auto &[name, builder] : outlined_)
      out_.add(builder.finish());
    SPROF_TRY(std::vector<Name> symbols, source_.symbols());
    for (Name symbol : symbols) {
      std::optional<NameId> id = out_.names().find(symbol);
      if (!id || index_of(*id) >= heirs_.size() || heirs_[index_of(*id)].empty())
        out_.add_symbol(symbol);
      else
        for (const Heir &heir : heirs_[index_of(*id)])
          out_.add_symbol(out_.names()[heir.name]);
    }
    for (NameId name : source_.kept_names())
      out_.keep_name(out_.names()[main_heir(name).name]);
    return std::move(out_);
  }

private:
  NameId own(NameId found_id) const { return found_ids_[index_of(found_id)]; }

  /// The heir that calls go to unless they are redirected.
  Heir main_heir(NameId old) const {
    NameId id = ids_[index_of(old)];
    const std::vector<Heir> &heirs = heirs_[index_of(id)];
    return heirs.empty() ? Heir{id} : *std::ranges::max_element(heirs, {}, [](const Heir &heir) {
      return heir.portion.to - heir.portion.from;
    });
  }

  /// What the call of `old` at `site` goes to; empty if the call is gone.
  std::optional<Heir> callee_at(const LocationMap *map, Location site, NameId old) const {
    if (!map)
      return main_heir(old);
    NameId id = ids_[index_of(old)];
    for (const CallRedirect &redirect :
         std::ranges::equal_range(map->redirects, base_of(site), {}, &CallRedirect::location)) {
      if (own(redirect.old_callee) != id)
        continue;
      if (!redirect.new_callee)
        return std::nullopt;
      const std::vector<Heir> &heirs = heirs_[index_of(id)];
      auto heir = std::ranges::find(heirs, own(*redirect.new_callee), &Heir::name);
      return heir != heirs.end() ? *heir : Heir{own(*redirect.new_callee)};
    }
    return main_heir(old);
  }

  std::optional<Location> moved(const LocationMap *map, Location from) const {
    if (!map || is_stray(from, source_.traits().probe_based))
      return from;
    return moved(map->moves, from);
  }

  static std::optional<Location> moved(std::span<const Move> moves, Location from) {
    std::optional<Location> to = destination(moves, base_of(from));
    if (to)
      to->discriminator |= from.discriminator & ~kBaseDiscriminatorMask;
    return to;
  }

  void add_function(Function function) {
    std::span<const Frame> callers = function.callers();
    if (!callers.empty()) {
      // A context says who the caller is, so it goes whole to that caller's callee.
      std::vector<Frame> frames;
      Heir heir = main_heir(callers[0].name);
      for (size_t i = 0; i < callers.size(); i++) {
        Location site = callers[i].location;
        NameId callee = i + 1 < callers.size() ? callers[i + 1].name : function.name();
        frames.push_back({heir.name, moved(heir.map, site).value_or(site)});
        heir = callee_at(heir.map, site, callee).value_or(main_heir(callee));
      }
      heir.portion = {};
      add_record(function, heir, frames);
      return;
    }
    const std::vector<Heir> &heirs = heirs_[index_of(ids_[index_of(function.name())])];
    if (heirs.empty())
      add_record(function, main_heir(function.name()), {});
    for (const Heir &heir : heirs)
      if (heir.portion.to > heir.portion.from)
        add_record(function, heir, {});
  }

  void add_record(Function function, const Heir &heir, std::span<const Frame> callers) {
    builder_.start(heir.name, callers);
    builder_.add_head(heir.portion.of(function.head()));
    add_node(builder_, NodeId::Root, function.root(), heir.map, heir.portion);
    out_.add(builder_.finish());
  }

  /// Where a node's samples go: its own successor, or a helper in it.
  struct Destination {
    NodeId node;
    Location location;
  };

  /// Returns the part of the node's total that left for other records.
  uint64_t add_node(FunctionBuilder &builder, NodeId to, Node from, const LocationMap *map,
                    Portion portion) {
    if (map && map->checksum != 0 && map->checksum == from.checksum())
      map = nullptr;
    builder.set_checksum(to, map && map->checksum != 0 ? map->checksum : from.checksum());
    builder.add_attributes(to, from.attributes());
    uint64_t total = portion.of(from.total());
    uint64_t left = std::min(total, add_contents(builder, to, from, map, portion));
    builder.add_total(to, total - left);
    return left;
  }

  std::optional<Destination> place(FunctionBuilder &builder, NodeId to, const LocationMap *map,
                                   Location from) const {
    if (std::optional<Location> location = moved(map, from))
      return Destination{to, *location};
    for (const HelperMoves &helper : map->extracted) {
      if (std::optional<Location> location = moved(helper.moves, from)) {
        NodeId node = builder.add_inlinee(to, helper.site, own(helper.helper));
        builder.set_checksum(node, helper.checksum);
        return Destination{node, *location};
      }
    }
    return std::nullopt;
  }

  uint64_t add_contents(FunctionBuilder &builder, NodeId to, Node from, const LocationMap *map,
                        Portion portion) {
    for (const Line &line : from.lines()) {
      if (std::optional<Destination> at = place(builder, to, map, line.location)) {
        builder.add_line(at->node, at->location, portion.of(line.count));
        if (at->node != to)
          builder.add_total(at->node, portion.of(share_of_total(from, line.count)));
      }
    }
    for (const Target &target : from.targets())
      if (std::optional<Destination> at = place(builder, to, map, target.location))
        if (std::optional<Heir> callee = callee_at(map, target.location, target.name))
          builder.add_target(at->node, at->location, callee->name, portion.of(target.count));
    for (const Target &vtable : from.vtables())
      if (std::optional<Destination> at = place(builder, to, map, vtable.location))
        builder.add_vtable(at->node, at->location, main_heir(vtable.name).name,
                           portion.of(vtable.count));
    uint64_t left = 0;
    for (Node inlinee : from.inlinees())
      left = saturating_add(left, add_inlinee(builder, to, inlinee, map, portion));
    return left;
  }

  uint64_t add_inlinee(FunctionBuilder &builder, NodeId to, Node inlinee, const LocationMap *map,
                       Portion portion) {
    std::optional<Heir> callee = callee_at(map, inlinee.site(), inlinee.name());
    std::optional<Destination> at = callee ? place(builder, to, map, inlinee.site()) : std::nullopt;
    if (!callee || !at)
      return outline(inlinee, portion);
    uint64_t left = add_node(builder, builder.add_inlinee(at->node, at->location, callee->name),
                             inlinee, callee->map, portion);
    if (at->node != to)
      builder.add_total(at->node, portion.of(inlinee.total()) - left);
    return left;
  }

  /// A line's part of its node's total, which in a line profile also weighs the size of the code.
  static uint64_t share_of_total(Node node, uint64_t count) {
    uint64_t own = node.total();
    for (Node inlinee : node.inlinees())
      own -= std::min(own, inlinee.total());
    double lines = 1;
    for (const Line &line : node.lines())
      lines += double(line.count);
    return std::max(count, Portion{0, double(count) / lines}.of(own));
  }

  /// Adds an inlined copy whose call is gone to its function's own record.
  uint64_t outline(Node inlinee, Portion portion) {
    // Such a copy repeats samples that the record has already.
    if ((inlinee.attributes() & kAlsoInBaseProfile) == 0) {
      Heir heir = main_heir(inlinee.name());
      auto [entry, is_new] = outlined_.try_emplace(heir.name);
      if (is_new)
        entry->second.start(heir.name);
      entry->second.add_head(portion.of(inlinee.head_estimate()));
      add_node(entry->second, NodeId::Root, inlinee, heir.map, portion);
    }
    return portion.of(inlinee.total());
  }

  const Source &source_;
  Profile out_;
  /// The output's ids, by the source's and by the match's.
  std::vector<NameId> ids_;
  std::vector<NameId> found_ids_;
  /// By output id; empty for a name that the match does not mention.
  std::vector<std::vector<Heir>> heirs_;
  FunctionBuilder builder_;
  std::map<NameId, FunctionBuilder> outlined_;
};

} // namespace
} // namespace matcher

Result<Profile> apply_match(const Source &profile, const Match &found, unsigned threads) {
  SPROF_CHECK(profile.prepare(threads));
  return matcher::Applier(profile, found).run();
}

} // namespace sprof
