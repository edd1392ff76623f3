// One side of a match: its functions, their bodies, and who calls whom.
//
// Both sides have this form, so that the rest of the matcher need not know whether a function came
// from a profile or from IR. They differ in their calls: an old call has a count and always names
// its callee, and a new call has no count and may be indirect.
#pragma once

#include "matcher/graph/ids.h"
#include "program/body.h"
#include "program/description.h"
#include "sprof/program.h"
#include "support/containers/groups.h"

#include <memory>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

namespace sprof::matcher {

using OldCall = SampledCall<OldId>;

struct NewCall {
  Location location;
  /// Empty if the call is indirect.
  std::optional<NewId> callee;

  /// At one location, the direct calls come first.
  std::tuple<Location, bool, NewId> key() const {
    return {location, !callee, callee.value_or(NewId{})};
  }
  void absorb(const NewCall &) {}
};

using OldBody = Body<OldCall>;
using NewBody = Body<NewCall>;
using NewDraft = BodyDraft<NewCall>;

/// `calls` are those of one location.
inline bool has_indirect(std::span<const NewCall> calls) {
  return !calls.empty() && !calls.back().callee;
}

/// `calls` are those of one location.
inline bool has_callee(std::span<const NewCall> calls, NewId callee) {
  auto found = std::ranges::partition_point(
      calls, [&](const NewCall &call) { return call.callee && *call.callee < callee; });
  return found != calls.end() && found->callee == callee;
}

/// A sorted list of functions for each function.
template <class Id> class Neighbours {
public:
  Neighbours() = default;
  /// `list(add)` calls `add(function, neighbour)` for each link. It is run twice.
  template <class List>
  Neighbours(size_t count, List &&list)
      : groups_(count, [&](auto &&place) {
          list([&](Id function, Id neighbour) { place(static_cast<size_t>(function), neighbour); });
        }) {}

  std::span<const Id> operator[](Id id) const { return groups_[static_cast<size_t>(id)]; }

private:
  Groups<Id> groups_;
};

template <class Id, class CallType> struct CallGraph {
  /// Borrowed from the profile or the program.
  IdVector<Id, Name> names;
  IdVector<Id, Body<CallType>> bodies;
  /// What those are views of. Most loops go by id, so the bodies lie in that order.
  std::vector<Arena> body_memory;
  /// Whether a body is not empty. This fits the cache, which `bodies` may not.
  IdVector<Id, bool> with_body;
  /// By direct calls, inlined ones too, without repeats. A recursive function lists itself.
  Neighbours<Id> callees;
  Neighbours<Id> callers;
  /// log2 of the function's share of all samples. Filled only if Policy::compares_heat.
  IdVector<Id, float> heat;
  /// Whether the search may give the function a rename: the other side does not know its name.
  IdVector<Id, bool> renamable;
  /// Of the code that an old function was recorded from, or of a new function's. Null if unknown.
  IdVector<Id, std::unique_ptr<Description>> descriptions;

  size_t size() const { return names.size(); }
  auto ids() const { return names.ids(); }
  bool has_body(Id id) const { return with_body[id]; }
  /// A name table may hold names that nothing refers to.
  bool is_used(Id id) const { return has_body(id) || !callers[id].empty(); }
};

/// A function that was recorded with several checksums has an id for each. Calls lead to its main
/// version, and only that one is renamable; the others get the same pairs.
struct OldGraph : CallGraph<OldId, OldCall> {
  /// For most ids, the id itself.
  IdVector<OldId, OldId> main_versions;
  /// Of a main version, by rising checksum.
  Neighbours<OldId> other_versions;
  /// Of a main version: the totals of the function's own records, with all that is inlined there.
  IdVector<OldId, uint64_t> record_totals;
  /// Whether the function seems to be a prebuilt library's, as one that is only declared is.
  IdVector<OldId, bool> in_library;
  /// The new function of the same name, if there is one.
  IdVector<OldId, std::optional<NewId>> namesakes;
  /// Of a function without a namesake: whether it may live on in code that is not described.
  IdVector<OldId, bool> may_live_elsewhere;

  bool is_main_version(OldId id) const { return main_versions[id] == id; }
  /// The version of `main` that has this checksum, or else `main`.
  OldId version_of(OldId main, std::optional<uint64_t> checksum) const {
    auto checksum_of = [&](OldId id) { return bodies[id].checksums.only(); };
    auto found = std::ranges::equal_range(other_versions[main], checksum, {}, checksum_of);
    return found.empty() ? main : found.front();
  }
};

struct NewGraph : CallGraph<NewId, NewCall> {
  /// By the number of the id: what its body was united from.
  Groups<const ProgramFunction *> definitions;
  /// log2 of the number of callers, rounded down. It is small enough for the cache.
  IdVector<NewId, uint8_t> caller_doublings;
  /// Program::address_taken.
  IdVector<NewId, bool> address_taken;
  /// The definition whose blocks and edges fit the body; null if none does.
  IdVector<NewId, const ProgramFunction *> blocks;
  /// Whether the function is renamable although it has a namesake, which may come from a later
  /// build than the rest of the profile.
  IdVector<NewId, bool> also_recorded;
  /// Whether the body may lack locations and calls that exist, because it was optimised, sampled or
  /// not described at all.
  IdVector<NewId, bool> incomplete;
};

} // namespace sprof::matcher
