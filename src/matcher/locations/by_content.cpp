#include "matcher/locations/by_content.h"

#include "matcher/locations/in_order.h"
#include "matcher/locations/sites.h"
#include "matcher/locations/unchanged.h"

#include <algorithm>
#include <set>

namespace sprof::matcher {
namespace {

void move_left_overs(const BodyComparison &comparison, const SiteMoves &sites,
                     std::vector<Move> &moves) {
  auto is_left_over = [&](const Line &line) { return sites.is_left_over(line.location); };
  if (!have_ordered_lines(comparison) ||
      std::ranges::none_of(comparison.old_body.lines, is_left_over))
    return;
  // The gaps between lines say something about which is which. Probes have none.
  auto fits_by_order = [&](Move move) {
    return !comparison.probes() && sites.respects_blocks(move);
  };
  for (const Move &move : align_around(comparison, sites.moves()))
    if (sites.joins_left_overs(move) &&
        (fits_by_order(move) || comparison.calls_agree(move.from, move.to)))
      moves.push_back(move);
  std::ranges::sort(moves);
}

/// A profile has counts on lines that the compiler does not look up, such as the braces. Each moves
/// as far as the location before it, unless other code is there now.
void move_lines_without_code(const BodyComparison &comparison, const SiteMoves &sites,
                             std::vector<Move> &moves) {
  std::set<Location> taken;
  for (const Move &move : moves)
    taken.insert(move.to);
  std::vector<Move> more;
  int64_t shift = 0;
  for (const Line &line : comparison.old_body.lines) {
    Location from = line.location;
    if (comparison.is_wrapped(from))
      break;
    if (std::optional<Location> to = destination(moves, from))
      shift = int64_t{to->line} - from.line;
    int64_t offset = from.line + shift;
    if (sites.had_code_at(from) || offset < 0 || offset >= kFirstWrappedOffset)
      continue;
    Location to{static_cast<uint32_t>(offset), from.discriminator};
    if (!sites.has_code_at(to) && taken.insert(to).second)
      more.push_back({from, to});
  }
  moves.insert(moves.end(), more.begin(), more.end());
  std::ranges::sort(moves);
}

} // namespace

std::vector<Move> move_by_content(const BodyComparison &comparison) {
  const Description &old_code = *comparison.old_description;
  const Description &new_code = *comparison.new_description;
  // Which lines an edited block has gained or lost is better told by their offsets.
  SiteMoves sites(comparison.old_body, old_code, new_code, comparison.paired_blocks(),
                  comparison.probes() ? Ties::InOrder : Ties::InOrderIfEven);
  std::vector<Move> moves = sites.moves();
  move_left_overs(comparison, sites, moves);
  if (!comparison.probes())
    move_lines_without_code(comparison, sites, moves);
  return moves;
}

} // namespace sprof::matcher
