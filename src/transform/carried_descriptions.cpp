#include "transform/carried_descriptions.h"

#include "support/containers/runs.h"

#include <algorithm>

namespace sprof {
namespace {

bool moves_any_location(const LocationMap &map, Node node) {
  auto stays = [&](Location location) {
    return destination(map.moves, base_of(location)) == base_of(location) ||
           is_wrapped_offset(location, /*probes=*/false);
  };
  return !std::ranges::all_of(node.lines(), stays, &Line::location) ||
         !std::ranges::all_of(node.inlinees(), stays, &Node::site);
}

} // namespace

CarriedDescriptions::CarriedDescriptions(const Source &profile, const Match &found,
                                         const Successors &successors)
    : profile_(profile), found_(found), successors_(successors) {
  if (profile.traits().probe_based)
    return;
  for (const NewDescription &description : found.descriptions)
    line_checksums_.emplace(std::tuple(successors.from_match(description.old_name),
                                       successors.from_match(description.new_name),
                                       description.old_checksum),
                            description.checksum);
}

uint64_t CarriedDescriptions::checksum_after(Node from, NameId new_name, const LocationMap *map,
                                             std::vector<KeptDescription> &kept) const {
  if (map && map->checksum != 0)
    return map->checksum;
  auto described =
      line_checksums_.find({successors_.from_old(from.name()), new_name, from.checksum()});
  if (described != line_checksums_.end())
    return described->second;
  if (from.checksum() == 0 || !profile_.has_descriptions())
    return from.checksum();
  if (map && !profile_.traits().probe_based && moves_any_location(*map, from))
    return 0;
  kept.push_back({from.name(), from.checksum(), new_name});
  return from.checksum();
}

Result<void> CarriedDescriptions::add_to(Profile &out, std::vector<KeptDescription> kept) const {
  sort_unique(kept);
  for (auto [old_name, checksum, new_name] : kept) {
    SPROF_TRY(std::string bytes, profile_.description(old_name, checksum));
    if (!bytes.empty())
      out.set_description(new_name, checksum, std::move(bytes));
  }
  for (const NewDescription &description : found_.descriptions)
    out.set_description(successors_.from_match(description.new_name), description.checksum,
                        description.bytes);
  for (const EntryCount &entry : found_.entry_counts)
    if (!entry.description.empty())
      out.set_description(successors_.from_match(entry.new_name), entry.checksum,
                          entry.description);
  return {};
}

} // namespace sprof
