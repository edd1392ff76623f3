// Finds a body that moved, whole, behind a wrapper that has kept its name.
//
//     old store:  for (...) mix()          new store:         lock()  store_locked()  unlock()
//                                          new store_locked:  for (...) mix()
//
// The few lines of a wrapper often exist in the old body too, so `store` can look unchanged, or
// merely edited. It is a wrapper if it calls a new function that fits the old body clearly better.
#pragma once

#include "matcher/locations/locate.h"

#include <optional>

namespace sprof::matcher {

struct WrappedBody {
  /// The wrapper's call.
  Location site;
  NewId function;
  /// Of the old body in `function`.
  Placement placement;
};

/// `placement` is the result of locate() for `comparison`.
std::optional<WrappedBody> find_wrapped_body(const BodyComparison &comparison,
                                             const Placement &placement);

/// Compares the same old body with a function that the new one calls.
BodyComparison compare_with_callee(const BodyComparison &comparison, NewId callee);

/// Whether `call` goes to a new function that code of its caller may have moved into.
bool calls_possible_helper(const NewCall &call, const Pairing &pairing);

} // namespace sprof::matcher
