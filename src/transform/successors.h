// What a Match makes of each name of a profile. An old function usually has one successor: itself,
// or its new name. One that was split has several, and its counts are divided among them.
//
// Three tables of names meet here: the old profile's, the match's and the output's. Each NameId
// says which one it indexes.
#pragma once

#include "profile/locations.h"
#include "profile/portion.h"
#include "sprof/matcher.h"

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace sprof {

using VersionMaps = std::map<uint64_t, const LocationMap *>;

/// A new function that gets samples of an old one.
struct Successor {
  NameId name = {}; ///< In the output's table.
  /// Its part of the counts in the old function's own record.
  Portion portion = {};
  /// Null if the locations stay as they are.
  const LocationMap *map = nullptr;
  /// By old checksum, the maps of the versions that do not use `map`. Null if there are none.
  VersionMaps *version_maps = nullptr;
  /// The old function is a piece of this one, such as `f.part.0`, so entering it was no call.
  bool gets_piece = false;

  /// The map for a node with this checksum, or null.
  const LocationMap *map_for(uint64_t checksum) const {
    if (!version_maps)
      return map;
    auto found = version_maps->find(checksum);
    return found == version_maps->end() ? map : found->second;
  }
};

class Successors {
public:
  /// Interns the names of the old profile and of the match in `output`. Borrows the maps of
  /// `found`.
  Successors(const Names &old_names, const Match &found, NameTable &output);

  /// The output's id for the name that has this id in the match.
  NameId from_match(NameId match_id) const { return ids_of_match_[index_of(match_id)]; }
  /// The output's id for the name that has this id in the old profile. It is not renamed.
  NameId from_old(NameId old_id) const { return ids_of_old_[index_of(old_id)]; }

  /// All shares are 1 for a function that does not cool down.
  Cooling cooling_of(NameId old_id) const {
    auto found = coolings_.find(from_old(old_id));
    return found == coolings_.end() ? Cooling() : found->second;
  }

  bool has_version_maps() const { return !version_maps_.empty(); }

  /// Empty for a name that the match does not mention.
  std::span<const Successor> of(NameId output_id) const {
    if (!mentioned_[index_of(output_id)])
      return {};
    return successors_[index_of(output_id)];
  }
  /// The successor with the largest portion, or the function itself if it has none. Calls go there
  /// unless they are redirected.
  Successor main_successor(NameId old_id) const;
  /// Where the call of `old_callee` at the old location `site` goes, in a caller whose locations
  /// follow `map`. Empty if the call is gone.
  std::optional<Successor> callee_at(const LocationMap *map, Location site,
                                     NameId old_callee) const;

private:
  void add_renames(const Match &found);
  void add_maps(std::span<const LocationMap> maps);

  std::vector<NameId> ids_of_old_;
  std::vector<NameId> ids_of_match_;
  /// By the output's id of the old name.
  std::vector<std::vector<Successor>> successors_;
  /// Whether that entry has any. This fits the cache, which `successors_` may not.
  std::vector<bool> mentioned_;
  std::deque<VersionMaps> version_maps_;
  /// By the output's id of the old name.
  std::map<NameId, Cooling> coolings_;
};

} // namespace sprof
