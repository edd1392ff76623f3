#include "program/description.h"

#include "names/name_tree.h"
#include "profile/locations.h"
#include "support/containers/runs.h"
#include "support/stable_hash.h"

#include <algorithm>
#include <limits>

namespace sprof {
namespace {

CalleeHash callee_hash_of(uint64_t hash) {
  return static_cast<CalleeHash>(1 + hash % std::numeric_limits<CalleeHash>::max());
}

/// The calls of a function by location. Those that share a location have one hash together.
std::vector<Description::Site> call_sites(const ProgramFunction &function,
                                          std::span<const CalleeHash> callees) {
  std::vector<Description::Site> calls;
  calls.reserve(function.calls.size());
  for (const Call &call : function.calls)
    calls.push_back(
        {base_of(call.location), call.callee ? callees[index_of(*call.callee)] : kIndirectCall});
  sort_unique(calls);
  calls.resize(sort_and_sum(
      std::span(calls), [](const Description::Site &site) { return site.location; },
      [](Description::Site &into, const Description::Site &from) {
        into.callee = combine_callees(into.callee, from.callee);
      }));
  return calls;
}

/// The places that the compiler looks up, by block and then location.
std::vector<Place> counted_places(const ProgramFunction &function, bool probes) {
  std::vector<Place> places;
  for (const Place &place : function.places) {
    if (function.optimised)
      places.push_back({base_of(place.location), 0});
    else if (place.block != kNoBlock && is_looked_up(place, function, probes))
      places.push_back({base_of(place.location), place.block, place.operations});
  }
  places.resize(sort_and_sum(
      std::span(places), [](const Place &place) { return std::pair(place.block, place.location); },
      [](Place &into, const Place &from) { into.operations += from.operations; }));
  return places;
}

/// Machine code has no blocks to hash. Its operations are wanted although it is optimised, since
/// they tell one build from another.
uint64_t digest_of_places(const ProgramFunction &function) {
  uint64_t sum = 0;
  for (const Place &place : function.places)
    sum += stable_combine(place.location.key(), place.operations);
  return sum;
}

} // namespace

CalleeHash hash_callee(Name callee) {
  return callee_hash_of(stable_hash(base_name_of(split_symbol(callee.text()).demangled)));
}

CalleeHash combine_callees(CalleeHash so_far, CalleeHash next) {
  return callee_hash_of(uint64_t{so_far} + next);
}

Description describe_function(const ProgramFunction &function, bool probes,
                              std::span<const CalleeHash> callees) {
  std::vector<Description::Site> calls = call_sites(function, callees);
  std::vector<Place> places = counted_places(function, probes);
  std::vector<Edge> edges = function.optimised ? std::vector<Edge>() : function.edges;
  sort_unique(edges);
  uint32_t last_block = places.empty() ? 0 : places.back().block;
  for (const Edge &edge : edges)
    last_block = std::max({last_block, edge.from, edge.to});

  Description description{.code = function.code, .optimised = function.optimised};
  uint64_t digest = 0;
  auto place = places.begin();
  auto edge = edges.begin();
  for (uint32_t block = 0; block <= last_block; block++) {
    uint32_t operations = 0;
    for (; place != places.end() && place->block == block; ++place) {
      auto call =
          std::ranges::equal_range(calls, place->location, {}, &Description::Site::location);
      description.sites.push_back({place->location, call.empty() ? kNoCall : call.front().callee});
      operations += place->operations;
    }
    digest = stable_combine(digest, operations);
    for (; edge != edges.end() && edge->from == block; ++edge)
      description.successors.push_back(edge->to);
    description.blocks.push_back({static_cast<uint8_t>(operations),
                                  static_cast<uint32_t>(description.sites.size()),
                                  static_cast<uint32_t>(description.successors.size())});
  }
  bool is_machine_code = function.code == CodeKind::MachineCode;
  description.digest = static_cast<uint16_t>(is_machine_code ? digest_of_places(function) : digest);
  return description;
}

bool differ_only_in_callees(const Description *a, const Description *b) {
  auto place_of = [](const Description::Site &site) {
    return std::pair(site.location, site.callee != kNoCall);
  };
  auto callees_of = [](const Description &code) {
    std::vector<CalleeHash> callees;
    std::ranges::transform(code.sites, std::back_inserter(callees), &Description::Site::callee);
    std::ranges::sort(callees);
    return callees;
  };
  return have_comparable_blocks(a, b) && a->sites != b->sites && have_same_operations(*a, *b) &&
         std::ranges::equal(a->sites, b->sites, {}, place_of, place_of) &&
         callees_of(*a) != callees_of(*b);
}

bool have_same_operations(const Description &a, const Description &b) {
  auto without_sites = [](const Description::Block &block) {
    return std::pair(block.operations, block.end_successor);
  };
  return a.digest == b.digest && a.successors == b.successors &&
         std::ranges::equal(a.blocks, b.blocks, {}, without_sites, without_sites);
}

} // namespace sprof
