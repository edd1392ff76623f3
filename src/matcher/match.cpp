// Matches a whole profile to a program. The steps are in graph/, renames/ and result/, and the
// last two use locations/. docs/matcher.md is their map.
#include "matcher/renames/search.h"
#include "matcher/result/decide.h"
#include "matcher/result/make_match.h"
#include "matcher/result/other_program.h"
#include "program/validate.h"
#include "sprof/matcher.h"

namespace sprof {
namespace matcher {
namespace {

/// The state of the search is large, and is gone before the Match is made.
Decisions search_and_decide(const Graphs &graphs, Coverage coverage, const MatchOptions &options) {
  SearchState state(graphs, options);
  find_renames(state);
  IdVector<OldId, bool> all(graphs.old_graph.size(), true);
  Decisions decisions = decide(state, all);
  decisions.is_other_program = is_other_program(state.pairing, decisions, coverage);
  return decisions;
}

} // namespace
} // namespace matcher

Result<Match> match(const Source &profile, const Program &program, const MatchOptions &options) {
  using namespace matcher;
  SPROF_CHECK(validate(program));
  SPROF_TRY(Graphs graphs,
            make_graphs(profile, program, {.coverage = program.coverage, .describes_program = true},
                        options));
  return make_match(search_and_decide(graphs, program.coverage, options), graphs.old_graph.bodies);
}

} // namespace sprof
