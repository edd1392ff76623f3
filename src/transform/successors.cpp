#include "transform/successors.h"

#include "names/pass_suffixes.h"

#include <algorithm>

namespace sprof {

Successors::Successors(const Names &old_names, const Match &found, NameTable &output)
    : ids_of_old_(output.intern_all(old_names)), ids_of_match_(output.intern_all(found.names)),
      successors_(output.size()), mentioned_(output.size()) {
  add_renames(found);
  add_maps(found.maps);
  for (const Cooling &cooling : found.coolings)
    coolings_.emplace(from_match(cooling.old_name), cooling);
  for (size_t id = 0; id < successors_.size(); id++)
    mentioned_[id] = !successors_[id].empty();
}

// Lays the shares of each old name end to end, so that they cover its counts exactly.
void Successors::add_renames(const Match &found) {
  auto is_piece = [&](NameId id) { return original_symbol_of(found.names[id].text()).is_piece; };
  for (const Rename &rename : found.renames) {
    std::vector<Successor> &list = successors_[index_of(from_match(rename.old_name))];
    double given = list.empty() ? 0 : list.back().portion.to;
    list.push_back({from_match(rename.new_name), {given, given + rename.share}});
    list.back().gets_piece = is_piece(rename.old_name) && !is_piece(rename.new_name);
  }
  for (uint32_t id = 0; id < successors_.size(); id++) {
    std::vector<Successor> &list = successors_[id];
    if (list.empty())
      continue;
    // What the renames leave over stays under the old name.
    if (double given = list.back().portion.to; given < kWholeShare)
      list.push_back({NameId{id}, {given, 1}});
    list.back().portion.to = 1;
  }
}

void Successors::add_maps(std::span<const LocationMap> maps) {
  for (const LocationMap &map : maps) {
    std::vector<Successor> &list = successors_[index_of(from_match(map.old_name))];
    NameId new_name = from_match(map.new_name);
    auto successor = std::ranges::find(list, new_name, &Successor::name);
    // If renames have divided the record already, a further successor gets only redirected calls.
    if (successor == list.end())
      successor = list.insert(list.end(), {new_name, {0, list.empty() ? 1.0 : 0.0}});
    successor->gets_piece |= map.joins_caller;
    if (map.old_checksum == 0) {
      successor->map = &map;
      continue;
    }
    if (!successor->version_maps)
      successor->version_maps = &version_maps_.emplace_back();
    successor->version_maps->emplace(map.old_checksum, &map);
  }
}

Successor Successors::main_successor(NameId old_id) const {
  NameId id = from_old(old_id);
  std::span<const Successor> list = of(id);
  if (list.empty())
    return {id};
  return *std::ranges::max_element(
      list, {}, [](const Successor &successor) { return successor.portion.size(); });
}

std::optional<Successor> Successors::callee_at(const LocationMap *map, Location site,
                                               NameId old_callee) const {
  if (!map)
    return main_successor(old_callee);
  NameId id = from_old(old_callee);
  for (const CallRedirect &redirect :
       std::ranges::equal_range(map->redirects, base_of(site), {}, &CallRedirect::location)) {
    if (from_match(redirect.old_callee) != id)
      continue;
    if (!redirect.new_callee)
      return std::nullopt;
    NameId new_callee = from_match(*redirect.new_callee);
    std::span<const Successor> list = of(id);
    auto known = std::ranges::find(list, new_callee, &Successor::name);
    return known != list.end() ? *known : Successor{new_callee};
  }
  return main_successor(old_callee);
}

} // namespace sprof
