// Tells, without aligning anything, whether an old body fits a new one where it stands.
#pragma once

#include "matcher/graph/pairing.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace sprof::matcher {

enum class BodyFit : uint8_t {
  /// The new body has every location and call of the old, and not much more.
  Exact,
  Unclear,
  /// Their descriptions differ, or they differ more than a compiler's back end or sampling can
  /// explain.
  Misfit,
};

/// What an old callee is called now, if that is known. If not, any call will do in its place.
using SuccessorOf = llvm::function_ref<std::optional<NewId>(OldId)>;

BodyFit fit_in_place(OldId old_id, NewId new_id, const Graphs &graphs, SuccessorOf successor_of);
/// The same with the callees that are paired so far.
BodyFit fit_in_place(OldId old_id, NewId new_id, const Pairing &pairing);

bool misfits_its_namesake(OldId id, const Pairing &pairing);

} // namespace sprof::matcher
