// The new side is either code or a newer profile, and the two support different conclusions. Code
// shows every line and call of a function that it defines. A profile shows only what ran, but shows
// that for the whole program, and with counts. All that follows from the difference is listed here;
// no other part of the matcher asks which kind it has.
#pragma once

namespace sprof::matcher {

struct Policy {
  /// New names are spelt as in IR, so the suffixes that a compiler ignores must be cut.
  bool cuts_suffixes;
  /// New bodies lack the prologue, which has line offset 0 in a profile.
  bool lacks_prologues;
  /// A new function without a body is a declaration, and may belong to a library. Otherwise it is
  /// just a function that was not sampled.
  bool has_declarations;
  /// A new call that names its callee can go nowhere else. A profile names the targets of indirect
  /// calls too, and lacks those that were not sampled.
  bool calls_are_exact;
  /// The new side has functions from every file. So an unmatched old function does not count as
  /// living elsewhere, and a static function's copies are told apart by the hashes that survive.
  bool spans_all_files;
  /// New functions have counts, and a renamed function is about as hot as it was.
  bool compares_heat;
  /// A caller whose locations all fit is sure evidence of what its callee is called now. In code,
  /// it may differ from a fresh profile because the back end swaps library calls.
  bool trusts_unedited_callers;
  /// Functions with unrelated names and no common caller may be matched by their bodies, even if
  /// the old one may live elsewhere.
  bool matches_by_body_alone;
  /// A common base name or path makes a candidate. Two profiles sample different siblings of a
  /// template, so there it means nothing.
  bool nominates_siblings;
  /// An old function may be split among several new ones.
  bool finds_splits;
  /// The two sides can differ although the code is the same, since each has only what was sampled.
  /// So nothing is renamed or moved without signs that the code has changed.
  bool needs_signs_of_change;
};

inline constexpr Policy kAgainstCode = {
    .cuts_suffixes = true,
    .lacks_prologues = true,
    .has_declarations = true,
    .calls_are_exact = true,
    .spans_all_files = false,
    .compares_heat = false,
    .trusts_unedited_callers = false,
    .matches_by_body_alone = false,
    .nominates_siblings = true,
    .finds_splits = true,
    .needs_signs_of_change = false,
};

inline constexpr Policy kAgainstProfile = {
    .cuts_suffixes = false,
    .lacks_prologues = false,
    .has_declarations = false,
    .calls_are_exact = false,
    .spans_all_files = true,
    .compares_heat = true,
    .trusts_unedited_callers = true,
    .matches_by_body_alone = true,
    .nominates_siblings = false,
    .finds_splits = false,
    .needs_signs_of_change = true,
};

} // namespace sprof::matcher
