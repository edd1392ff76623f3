// The library's way into the public classes. Each of them names detail::Access as a friend, so that
// none needs a public member that only the library may call.
#pragma once

#include "sprof/profile.h"

#include <vector>

namespace sprof {

class OwnedFunction;

struct detail::Access {
  static const FunctionData &data(Function function) { return *function.data_; }
  static Function function(const FunctionData *data) { return Function(data); }
  static Node null_node() { return {nullptr, 0}; }
  static Draft &draft(FunctionBuilder &builder) { return *builder.draft_; }
  static const Source &pinned(const Source &source) { return source.pinned(); }
  static Profile::Impl &impl(Profile &profile) { return *profile.impl_; }
};

/// The arrays behind a view.
inline const detail::FunctionData &data_of(Function function) {
  return detail::Access::data(function);
}

/// The view of `data`. A null pointer gives a placeholder, which may only be assigned to.
inline Function function_at(const detail::FunctionData *data) {
  return detail::Access::function(data);
}

/// The arrays that a builder fills, for decoders to fill directly.
inline detail::Draft &draft_of(FunctionBuilder &builder) { return detail::Access::draft(builder); }

/// As Profile::add() of each function, without the copies. Keys are numbered in the order that they
/// first come.
void adopt_functions(Profile &profile, std::vector<OwnedFunction> functions);

/// Removes the hidden versions whose counts are all 0.
void drop_faded_versions(Profile &profile);

/// Leaves only what compilers see: no hidden version, no description, and no checksum in a line
/// profile.
void keep_what_compilers_see(Profile &profile);

} // namespace sprof
