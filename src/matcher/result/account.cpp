#include "matcher/result/account.h"

namespace sprof::matcher {
namespace {

void add_unchecked(uint64_t samples, bool is_described, SampleAccount &account) {
  add_to(account.fresh, samples);
  add_to(account.unchecked, samples);
  if (!is_described)
    add_to(account.elsewhere, samples);
}

void add_successor(const SuccessorDecision &successor, const OldBody &counted,
                   const Decisions &decisions, SampleAccount &account) {
  bool is_described = decisions.graphs.new_graph.has_body(successor.pair.new_id);
  auto cooled =
      decisions.coolings.find(decisions.graphs.old_graph.main_versions[successor.pair.old_id]);
  auto add = [&](uint64_t count, LocationFate fate) {
    if (fate == LocationFate::Dropped || successor.is_beyond_repair())
      add_to(account.unplaced, count);
    else if (fate == LocationFate::Extracted || successor.pair.renamed)
      add_to(account.renamed, count);
    else if (fate == LocationFate::Moves)
      add_to(account.moved, count);
    else if (successor.freshness == Freshness::Unchecked)
      add_unchecked(count, is_described, account);
    else
      add_to(account.fresh, count);
  };
  bool is_cooled = cooled != decisions.coolings.end();
  if (successor.placement.unchanged && successor.gets_all() && !is_cooled)
    return add(counted.samples(), LocationFate::Stays);
  for (const Line &line : counted.lines) {
    uint64_t count = successor.part_of(line);
    uint64_t kept = is_cooled ? Portion{0, cooled->second.of_all}.of(count) : count;
    add_to(account.unplaced, count - kept);
    add(kept, decisions.fate_of(line.location, successor));
  }
}

} // namespace

uint64_t samples_of(const SuccessorDecision &successor, const OldBody &body) {
  uint64_t samples = 0;
  for (const Line &line : body.lines)
    add_to(samples, successor.part_of(line));
  return samples;
}

SampleAccount account_of(OldId id, const OldBody &counted, const Decisions &decisions) {
  SampleAccount account;
  switch (decisions.fates[id]) {
  case Fate::Unused:
    break;
  case Fate::Matched:
    for (const SuccessorDecision &successor : decisions.successors_of(id))
      add_successor(successor, counted, decisions, account);
    break;
  case Fate::FollowsParent:
    account.renamed = counted.samples();
    break;
  case Fate::ParentIsDescribed:
    add_unchecked(counted.samples(), /*is_described=*/true, account);
    break;
  case Fate::LivesElsewhere:
    add_unchecked(counted.samples(), /*is_described=*/false, account);
    break;
  case Fate::JoinsCaller:
    for (const Line &line : counted.lines)
      add_to(destination(decisions.joined_helpers.at(id).moves, line.location) ? account.renamed
                                                                               : account.unplaced,
             line.count);
    break;
  case Fate::Gone:
    account.unplaced = counted.samples();
    break;
  }
  return account;
}

} // namespace sprof::matcher
