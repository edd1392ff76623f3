#include "matcher/locations/extraction.h"

#include "matcher/locations/wrapper.h"
#include "matcher/weights.h"

#include <algorithm>
#include <map>

namespace sprof::matcher {
namespace {

// Helpers stay below this offset, which leaves room for the rest of the function below the offsets
// that count as wrapped.
constexpr uint32_t kMaxSplicedOffset = kFirstWrappedOffset - 0x1000;

bool calls_described_helper(const NewCall &call, const Pairing &pairing) {
  return calls_possible_helper(call, pairing) &&
         !pairing.graphs().new_graph.incomplete[*call.callee];
}

/// A function's body with the bodies of its possible helpers inserted.
class SplicedBody {
public:
  /// Where a line came from.
  struct Origin {
    /// The call of the helper that has the line; null for the function's own.
    const NewCall *call;
    Location location;
  };

  explicit SplicedBody(const BodyComparison &comparison) : pairing_(comparison.pairing) {
    const NewBody &function = comparison.new_body;
    draft_.checksums = function.checksums;
    auto call = function.calls.begin();
    for (size_t i = 0; i < function.lines.size(); i++) {
      const Line &line = function.lines[i];
      if (comparison.is_wrapped(line.location))
        break;
      add_line(function, line, shift_, nullptr);
      uint32_t offset = line.location.line;
      bool ends_line =
          i + 1 == function.lines.size() || function.lines[i + 1].location.line != offset;
      for (; ends_line && call != function.calls.end() && call->location.line == offset; ++call)
        if (calls_described_helper(*call, pairing_))
          add_helper(*call);
    }
    body_ = draft_.body();
  }

  const NewBody &body() const { return body_; }
  bool has_helpers() const { return has_helpers_; }
  /// `location` must be one of body().
  const Origin &origin_of(Location location) const {
    auto line = std::ranges::lower_bound(body_.lines, location, {}, &Line::location);
    return origins_[static_cast<size_t>(line - body_.lines.begin())];
  }

private:
  void add_helper(const NewCall &call) {
    const NewBody &helper = pairing_.graphs().new_graph.bodies[*call.callee];
    uint32_t start = call.location.line + shift_ + 1;
    for (const Line &line : helper.lines) {
      if (uint64_t{start} + line.location.line > kMaxSplicedOffset)
        break;
      add_line(helper, line, start, &call);
      shift_ = start + line.location.line - call.location.line;
      has_helpers_ = true;
    }
  }

  void add_line(const NewBody &from, const Line &line, uint32_t shift, const NewCall *call) {
    Location location{line.location.line + shift, line.location.discriminator};
    draft_.lines.push_back({location, line.count});
    origins_.push_back({call, line.location});
    for (const NewCall &inner : from.calls_at(line.location))
      draft_.calls.push_back({location, inner.callee});
  }

  const Pairing &pairing_;
  NewDraft draft_;
  NewBody body_;
  std::vector<Origin> origins_; ///< Parallel to the lines of `body_`.
  uint32_t shift_ = 0;          ///< How far the helpers so far have pushed the function's lines.
  bool has_helpers_ = false;
};

/// What the alignment gave to one helper.
struct HelperCode {
  std::vector<Move> moves;
  bool has_agreeing_call = false;
};

/// Whether the function itself still makes the call that it made at `from`.
bool keeps_call(const BodyComparison &comparison, const Placement &placement, Location from) {
  std::optional<Location> to = placement.place_of(from);
  if (!to || comparison.old_body.calls_at(from).empty())
    return false;
  return comparison.calls_agree(from, *to) || has_indirect(comparison.new_body.calls_at(*to));
}

bool is_convincing(const HelperCode &code, const NewBody &helper, bool probes) {
  // Probes are numbered without gaps, so any run of them fits any helper.
  if (probes && !code.has_agreeing_call)
    return false;
  weights::ExtractionThreshold needed =
      code.has_agreeing_call ? weights::kExtractionWithCall : weights::kExtractionWithoutCall;
  auto locations = float(code.moves.size());
  return locations >= needed.locations && locations / float(helper.lines.size()) >= needed.share;
}

/// `placement` as a list, without the locations that the new body lacks.
std::vector<Move> moves_of(const Placement &placement, const BodyComparison &comparison) {
  return placement.unchanged ? keep_common_locations(comparison).moves : placement.moves;
}

/// Whether a sampled call that the function no longer makes is made by a new function that it
/// calls. That shows an edit, even if the lines that are left fit where they are.
bool has_passed_call_on(const BodyComparison &comparison) {
  const Pairing &pairing = comparison.pairing;
  const NewBody &body = comparison.new_body;
  std::vector<NewId> lost;
  for (const OldCall &call : comparison.old_body.calls)
    if (std::optional<NewId> callee = pairing.main_successor(call.callee);
        callee && call.count != 0 && !keeps_call(comparison, Placement(), call.location))
      lost.push_back(*callee);
  sort_unique(lost);
  auto is_lost = [&](std::optional<NewId> id) {
    return id && std::ranges::binary_search(lost, *id);
  };
  if (lost.empty() || std::ranges::any_of(body.calls, is_lost, &NewCall::callee))
    return false;
  return std::ranges::any_of(body.calls, [&](const NewCall &call) {
    return calls_described_helper(call, pairing) &&
           std::ranges::any_of(pairing.graphs().new_graph.callees[*call.callee], is_lost);
  });
}

std::vector<Extraction> find_moved_parts(const BodyComparison &comparison,
                                         const Placement &placement) {
  const OldBody &old_body = comparison.old_body;
  size_t cells = old_body.lines.size() * comparison.new_body.lines.size();
  if (cells > comparison.max_cells)
    return {};
  SplicedBody spliced(comparison);
  if (!spliced.has_helpers())
    return {};
  BodyComparison with_helpers{.pairing = comparison.pairing,
                              .base_names = comparison.base_names,
                              .old_body = old_body,
                              .new_body = spliced.body(),
                              .likely_edited = true,
                              .max_cells = comparison.max_cells};

  std::map<const NewCall *, HelperCode> by_call;
  for (const Move &move : locate(with_helpers).moves) {
    bool is_entry = move.from == old_body.lines[0].location;
    bool is_placed_by_content = comparison.has_comparable_blocks() && placement.place_of(move.from);
    if (is_entry || is_placed_by_content || !spliced.body().has(move.to) ||
        keeps_call(comparison, placement, move.from))
      continue;
    if (const SplicedBody::Origin &origin = spliced.origin_of(move.to); origin.call) {
      HelperCode &code = by_call[origin.call];
      code.moves.push_back({move.from, origin.location});
      code.has_agreeing_call |= with_helpers.calls_agree(move.from, move.to);
    }
  }

  std::vector<Extraction> extractions;
  for (auto &[call, code] : by_call)
    if (is_convincing(code, comparison.pairing.graphs().new_graph.bodies[*call->callee],
                      comparison.probes()))
      extractions.push_back({call->location, *call->callee, std::move(code.moves)});
  return extractions;
}

} // namespace

std::vector<Extraction> find_extractions(const BodyComparison &comparison, Placement &placement) {
  if (std::optional<WrappedBody> body = find_wrapped_body(comparison, placement)) {
    placement = {.unchanged = false};
    return {{body->site, body->function,
             moves_of(body->placement, compare_with_callee(comparison, body->function))}};
  }
  if (comparison.incomplete || (placement.unchanged && !has_passed_call_on(comparison)))
    return {};
  std::vector<Extraction> extractions = find_moved_parts(comparison, placement);
  if (placement.unchanged && !extractions.empty())
    placement = {.unchanged = false, .moves = moves_of(placement, comparison)};
  for (const Extraction &extraction : extractions)
    std::erase_if(placement.moves, [&](const Move &move) {
      return destination(extraction.moves, move.from).has_value();
    });
  return extractions;
}

} // namespace sprof::matcher
