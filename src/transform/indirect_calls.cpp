#include "transform/indirect_calls.h"

#include "profile/locations.h"
#include "program/description.h"
#include "support/containers/groups.h"
#include "support/containers/runs.h"
#include "support/parallel.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <optional>
#include <span>

namespace sprof {
namespace {

IndirectCalls::Site site_of(Node caller, Location location) {
  return {{caller.name(), caller.checksum()}, base_of(location)};
}

/// A target, an inlinee or a vtable that was seen at a call.
struct Callee {
  IndirectCalls::Site site;
  bool is_vtable = false;
  NameId name = {};

  friend auto operator<=>(const Callee &, const Callee &) = default;
};

/// Calls `add(node, callees)` for every node. The result is sorted, without repeats.
template <class Add>
Result<std::vector<Callee>> collect_callees(const Source &source, unsigned threads, Add add) {
  std::vector<PerWorker<std::vector<Callee>>> parts(worker_count(source.function_count(), threads));
  auto collect = [&](Function version, FunctionIndex, unsigned worker) {
    for (Node node : version.nodes())
      add(node, parts[worker]);
    return Result<void>();
  };
  SPROF_CHECK(for_each_version(source, threads, collect));
  std::vector<Callee> callees;
  for (const std::vector<Callee> &part : parts)
    callees.insert(callees.end(), part.begin(), part.end());
  sort_unique(callees);
  return callees;
}

/// The callees of each call that has a target or a vtable, sorted, without repeats. Most calls have
/// only inlinees, and are left out.
Result<std::vector<Callee>> list_callees(const Source &source, unsigned threads) {
  auto add_targets = [](Node node, std::vector<Callee> &out) {
    for (const Target &target : node.targets())
      out.push_back({site_of(node, target.location), false, target.name});
    for (const Target &vtable : node.vtables())
      out.push_back({site_of(node, vtable.location), true, vtable.name});
  };
  SPROF_TRY(std::vector<Callee> callees, collect_callees(source, threads, add_targets));

  Groups<IndirectCalls::Site> sites_by_caller(source.names().size(), [&](auto &&place) {
    for (const Callee &callee : callees)
      place(index_of(callee.site.body.name), callee.site);
  });
  auto add_inlinees = [&](Node node, std::vector<Callee> &out) {
    std::span<const IndirectCalls::Site> sites = sites_by_caller[index_of(node.name())];
    if (sites.empty())
      return;
    for (Node inlinee : node.inlinees())
      if (IndirectCalls::Site site = site_of(node, inlinee.site());
          std::ranges::binary_search(sites, site))
        out.push_back({site, false, inlinee.name()});
  };
  SPROF_TRY(std::vector<Callee> inlined, collect_callees(source, threads, add_inlinees));
  std::vector<Callee> all;
  std::ranges::set_union(callees, inlined, std::back_inserter(all));
  return all;
}

/// The calls that the description of `body` lists, sorted. There are none if it has no description,
/// or one of a later layout.
Result<std::vector<Description::Site>> described_calls(const Source &source, BodyKey body) {
  std::vector<Description::Site> calls;
  if (body.checksum == 0)
    return calls;
  SPROF_TRY(std::string bytes, source.description(body.name, body.checksum));
  if (bytes.empty())
    return calls;
  Result<Description> description = decode_description(bytes);
  if (!description && description.error().code == ErrorCode::Unsupported)
    return calls;
  SPROF_CHECK(description);
  calls = std::move(description->sites);
  std::erase_if(calls, [](const Description::Site &site) { return site.callee == kNoCall; });
  std::ranges::sort(calls);
  return calls;
}

/// What a description would say of direct calls to all of `seen`, or kNoCall if some name is only a
/// GUID.
CalleeHash hash_as_direct(std::span<const Callee> seen, const Names &names) {
  std::vector<CalleeHash> hashes;
  for (const Callee &callee : seen) {
    if (!names[callee.name].has_text())
      return kNoCall;
    hashes.push_back(hash_callee(names[callee.name]));
  }
  sort_unique(hashes);
  return std::accumulate(hashes.begin() + 1, hashes.end(), hashes.front(), combine_callees);
}

/// `seen` is all the callees of one site, with its vtables last.
bool is_indirect(std::span<const Callee> seen, std::span<const Description::Site> described,
                 const Names &names) {
  if (seen.back().is_vtable)
    return true;
  bool looks_indirect = seen.size() > 1;
  auto here = std::ranges::equal_range(described, seen.front().site.location, {},
                                       &Description::Site::location);
  if (here.empty())
    return looks_indirect;
  bool may_be_indirect = looks_indirect || here.front().callee == kIndirectCall;
  return may_be_indirect && here.front().callee != hash_as_direct(seen, names);
}

} // namespace

Result<IndirectCalls> IndirectCalls::find(const Source &source, unsigned threads) {
  SPROF_TRY(std::vector<Callee> callees, list_callees(source, threads));
  std::vector<std::span<const Callee>> by_site;
  for_each_run(callees, &Callee::site,
               [&](std::span<const Callee> seen) { by_site.push_back(seen); });

  IndirectCalls indirect;
  std::optional<BodyKey> body;
  std::vector<Description::Site> described;
  for (std::span<const Callee> seen : by_site) {
    const Site &site = seen.front().site;
    if (site.body != body) {
      body = site.body;
      SPROF_TRY(described, described_calls(source, site.body));
    }
    if (is_indirect(seen, described, source.names()))
      indirect.sites_.push_back(site);
  }
  return indirect;
}

bool IndirectCalls::contains(Node caller, Location location) const {
  return std::ranges::binary_search(sites_, site_of(caller, location));
}

} // namespace sprof
