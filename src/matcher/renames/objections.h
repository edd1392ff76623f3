// Reasons not to make a pair, whatever its score.
//
// A wrong rename takes the samples from a function that still exists. Say a module has a new
// function `roast` with the very body of the profile's `bake`. The pair scores well, but `bake` may
// be alive in another module. So it is given away only if a caller or a name links the two.
#pragma once

#include "matcher/renames/score.h"

#include <optional>
#include <string_view>
#include <unordered_set>

namespace sprof::matcher {

enum class Objection : uint8_t {
  Forbidden,
  /// One is a piece such as `f.cold`, and the other is not the same kind of piece.
  DifferentPieces,
  /// The new function is only declared, and no caller was edited.
  DeclaredAndCallersUnchanged,
  /// The names differ only in a hash that other files or instances still use.
  MayBeAnotherCopy,
  /// The new function is only declared, and the old one may live elsewhere.
  DeclaredAndOldMayLiveOn,
  /// The old function may live elsewhere, and nothing links the two.
  NotLinked,
  /// The new function has samples of its own, and only its body is like the old one's.
  AlreadyRecorded,
  /// The call that links the two may be indirect, and little else does.
  MayBeAnotherTarget,
  /// The two sides are recordings of one build.
  OneBuild,
};

class Objections {
public:
  /// Borrows `state`.
  explicit Objections(const SearchState &state);

  std::optional<Objection> to(const ScoredPair &pair, const Neighbourhood &old_function) const;

private:
  bool may_be_back_end_substitute(const ScoredPair &pair, const Neighbourhood &old_function) const;
  bool may_be_another_copy(const ScoredPair &pair) const;
  bool may_be_librarys_copy(const ScoredPair &pair, const Neighbourhood &old_function) const;
  bool may_be_folded_instance(const ScoredPair &pair, const Neighbourhood &old_function) const;
  bool may_be_another_instance(const ScoredPair &pair) const;
  bool may_be_another_target(const ScoredPair &pair) const;
  bool is_linked_without_caller(const ScoredPair &pair) const;
  std::optional<Objection> to_taking_live_record(const ScoredPair &pair) const;

  const SearchState &state_;
  const Graphs &graphs_;
  /// unit_hash_of() the names that both sides have.
  std::unordered_set<std::string_view> surviving_unit_hashes_;
  /// The same of the static functions that seem to be a library's.
  std::unordered_set<std::string_view> library_unit_hashes_;
  /// Of the crates_of() the new names.
  std::unordered_set<std::string_view> new_crate_names_;
  std::unordered_set<std::string_view> new_crate_hashes_;
};

} // namespace sprof::matcher
