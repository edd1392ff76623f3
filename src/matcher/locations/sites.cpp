#include "matcher/locations/sites.h"

#include "matcher/locations/equal_keys.h"
#include "support/stable_hash.h"

namespace sprof::matcher {

template <class InNewCode>
SiteMoves::Sites SiteMoves::sites_of(const Description &code, InNewCode in_new_code) {
  Sites sites;
  sites.reserve(code.sites.size());
  for (uint32_t block = 0; block < code.size(); block++) {
    uint32_t paired = in_new_code(block);
    for (auto [location, callee] : code.sites_of(block))
      sites.push_back(
          {location, callee, paired, paired == kNoBlock ? 0 : stable_combine(0, paired)});
  }
  sites.resize(sort_and_sum(
      std::span(sites), [](const Site &site) { return site.location; },
      [](Site &into, const Site &from) {
        into.first_block = std::min(into.first_block, from.first_block);
        into.blocks += from.blocks;
      }));
  return sites;
}

SiteMoves::SiteMoves(const OldBody &old_body, const Description &old_code,
                     const Description &new_code, const BlockPairs &pairs)
    : old_body_(old_body),
      old_sites_(sites_of(old_code, [&](uint32_t block) { return pairs.of_old[block]; })),
      new_sites_(sites_of(new_code, [&](uint32_t block) {
        return pairs.of_new[block] == kNoBlock ? kNoBlock : block;
      })) {
  pair_by([](const Site &site) { return stable_combine(site.blocks, site.callee); });
  pair_by([](const Site &site) { return stable_combine(site.first_block, site.callee); });
  std::erase_if(moves_, [&](const Move &move) { return !old_body.has(move.from); });
  std::ranges::sort(moves_);
}

// Where a block has lost sites, those with a count must not be the ones left over. So all of them
// go in order only if the numbers agree.
template <class Key> void SiteMoves::pair_by(Key key) {
  EqualKeys keys;
  for (Ties ties : {Ties::InOrderIfEven, Ties::InOrder}) {
    auto is_free = [](const Site &site) { return !site.is_moved && site.first_block != kNoBlock; };
    keys.clear();
    for (uint32_t i = 0; i < old_sites_.size(); i++)
      if (is_free(old_sites_[i]) &&
          (ties != Ties::InOrder || old_body_.has(old_sites_[i].location)))
        keys.add_old(key(old_sites_[i]), i);
    for (uint32_t i = 0; i < new_sites_.size(); i++)
      if (is_free(new_sites_[i]))
        keys.add_new(key(new_sites_[i]), i);
    keys.pair(ties, [&](uint32_t from, uint32_t to) {
      old_sites_[from].is_moved = new_sites_[to].is_moved = true;
      moves_.push_back({old_sites_[from].location, new_sites_[to].location});
    });
  }
}

const SiteMoves::Site *SiteMoves::find(const Sites &sites, Location location) {
  auto found = std::ranges::equal_range(sites, location, {}, &Site::location);
  return found.empty() ? nullptr : &found.front();
}

bool SiteMoves::is_left_over(Location from) const {
  const Site *site = find(old_sites_, from);
  return site && !site->is_moved;
}

bool SiteMoves::joins_left_overs(Move move) const {
  const Site *to = find(new_sites_, move.to);
  return is_left_over(move.from) && to && !to->is_moved;
}

bool SiteMoves::respects_blocks(Move move) const {
  return find(old_sites_, move.from)->first_block == find(new_sites_, move.to)->first_block;
}

} // namespace sprof::matcher
