#include "matcher/locations/unchanged.h"

#include "matcher/weights.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace sprof::matcher {
namespace {

using namespace weights;

bool has_every_old_location(const BodyComparison &comparison) {
  std::span<const Line> new_lines = comparison.new_body.lines;
  auto new_line = new_lines.begin();
  for (const Line &line : comparison.old_body.lines) {
    while (new_line != new_lines.end() && new_line->location < line.location)
      ++new_line;
    bool exists = new_line != new_lines.end() && new_line->location == line.location;
    if (!exists && !comparison.is_wrapped(line.location) &&
        !comparison.is_unseen_prologue(line.location))
      return false;
  }
  return true;
}

bool makes_every_old_call(const BodyComparison &comparison) {
  bool all_made = true;
  for_each_run(comparison.old_body.calls, &OldCall::location, [&](std::span<const OldCall> calls) {
    Location site = calls[0].location;
    all_made = all_made &&
               (comparison.is_wrapped(site) || has_indirect(comparison.new_body.calls_at(site)) ||
                comparison.calls_agree(site, site));
  });
  return all_made;
}

/// Whether `body` has code at a line offset where `other` has none. A call without samples does not
/// count, since a profiler can make one up.
template <class CallType>
bool has_line_missing_from(const Body<CallType> &body, std::span<const Line> other,
                           const BodyComparison &comparison) {
  auto other_line = other.begin();
  for (const Line &line : body.lines) {
    while (other_line != other.end() && other_line->location.line < line.location.line)
      ++other_line;
    if (other_line != other.end() && other_line->location.line == line.location.line)
      continue;
    bool is_unsampled_call = line.count == 0 && !body.calls_at(line.location).empty();
    if (!is_unsampled_call && !comparison.is_wrapped(line.location))
      return true;
  }
  return false;
}

/// Whether a callee that is missing from its old location turns up at another.
bool has_moved_call(const BodyComparison &comparison) {
  llvm::SmallVector<NewId> missing;
  for (const OldCall &call : comparison.old_body.calls) {
    std::optional<NewId> callee = comparison.pairing.main_successor(call.callee);
    if (callee && !comparison.is_wrapped(call.location) &&
        !has_callee(comparison.new_body.calls_at(call.location), *callee))
      missing.push_back(*callee);
  }
  if (missing.empty())
    return false;
  std::ranges::sort(missing);
  return std::ranges::any_of(comparison.new_body.calls, [&](const NewCall &call) {
    return call.callee && std::ranges::binary_search(missing, *call.callee) &&
           !comparison.calls_agree(call.location, call.location);
  });
}

/// For a new body that may lack what was not sampled. Code that moved would leave lines over on
/// both sides, or a call at another line.
bool fits_as_far_as_seen(const BodyComparison &comparison) {
  const OldBody &old_body = comparison.old_body;
  const NewBody &new_body = comparison.new_body;
  if (has_line_missing_from(old_body, new_body.lines, comparison) &&
      has_line_missing_from(new_body, old_body.lines, comparison))
    return false;
  return !has_moved_call(comparison);
}

/// Whether `best` lines up calls that `unmoved` does not. The back end can merge two calls, and so
/// show one at the other's line. So one such call counts only if the last line moved too.
bool moves_calls(const Aligner &aligner, const Alignment &best, const Alignment &unmoved) {
  auto common_calls = [&](const Alignment &alignment) {
    return std::ranges::count_if(alignment.pairs,
                                 [&](ElementPair pair) { return aligner.share_callee(pair); });
  };
  auto gained = common_calls(best) - common_calls(unmoved);
  return gained > 1 || (gained == 1 && aligner.shift(best.pairs.back()) != 0);
}

/// Whether every old line has a place, and many have moved together, as after an insertion.
bool moves_runs(const Aligner &aligner, const Alignment &best) {
  size_t lines = aligner.old_sequence.size();
  auto moved = static_cast<size_t>(std::ranges::count_if(
      best.pairs, [&](ElementPair pair) { return aligner.shift(pair) != 0; }));
  return best.pairs.size() == lines &&
         moved >= kMinLinesPerShift * aligner.count_shift_changes(best) &&
         kMinMovedShare.is_reached(moved, lines);
}

/// The back end can fold a tail call into the branch before it, which leaves the call on the line
/// of the condition and no code on its own. Unlike an insertion, that does not shift the rest as
/// one.
bool may_have_folded_calls(const BodyComparison &comparison, const Aligner &aligner,
                           const Alignment &best) {
  if (aligner.count_shift_changes(best) <= 1 || !has_every_old_location(comparison))
    return false;
  auto is_in_place_or_folded = [&](ElementPair pair) {
    int64_t shift = aligner.shift(pair);
    return !aligner.share_callee(pair) || shift == 0 ||
           (shift == 1 && !aligner.old_sequence.find(aligner.new_sequence[pair.new_index].offset));
  };
  return std::ranges::all_of(best.pairs, is_in_place_or_folded);
}

} // namespace

bool have_ordered_lines(const BodyComparison &comparison) {
  auto has_ordered_line = [&](std::span<const Line> lines) {
    return !lines.empty() && !comparison.is_wrapped(lines[0].location);
  };
  return has_ordered_line(comparison.old_body.lines) && has_ordered_line(comparison.new_body.lines);
}

bool needs_no_alignment(const BodyComparison &comparison) {
  if (!have_ordered_lines(comparison) || comparison.pairing.is_one_build())
    return true;
  if (comparison.probes()) {
    // Repaired probes need the checksum of the body that they now fit, so there must be just one.
    std::optional<uint64_t> checksum = comparison.new_body.checksums.only();
    return !checksum || checksum == comparison.old_body.checksums.only();
  }
  if (comparison.incomplete)
    return fits_as_far_as_seen(comparison);
  return has_every_old_location(comparison) && makes_every_old_call(comparison);
}

bool gains_too_little(const BodyComparison &comparison, const Aligner &aligner,
                      const Alignment &best) {
  Alignment unmoved = aligner.unmoved();
  float gain = best.score - unmoved.score;
  if (comparison.likely_edited) {
    size_t lines = aligner.old_sequence.size();
    size_t misfits = lines - unmoved.pairs.size();
    bool much_is_gone = !comparison.incomplete && misfits >= kMinMisfitLines &&
                        kMinMisfitShare.is_reached(misfits, lines);
    return gain <= kMinGainIfEdited && !much_is_gone;
  }
  if (may_have_folded_calls(comparison, aligner, best))
    return true;
  if (moves_calls(aligner, best, unmoved) || moves_runs(aligner, best))
    return gain <= kMinGainIfEdited;
  return gain <= kMinGain + kMinGainShare * unmoved.score;
}

} // namespace sprof::matcher
