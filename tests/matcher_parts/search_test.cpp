#include "../matcher/matching.h"
#include "matcher/renames/rejections.h"
#include "matcher/renames/search.h"

#include <llvm/ADT/StringExtras.h>

using namespace sprof;
using namespace sprof::matcher;
using namespace sprof::test;

namespace {

/// The state of a search that has not begun.
class Scene {
public:
  Scene(std::string_view old, std::string_view new_text, Coverage coverage = Coverage::Whole,
        MatchOptions options = {})
      : options_(std::move(options)), old_(parse(old)), program_(program_of(new_text)),
        graphs_(require_ok(make_graphs(old_, program_, {coverage}, options_))),
        state(graphs_, options_) {}

  OldId old_id(Name name) const { return OldId{index_of(require_some(old_.names().find(name)))}; }
  NewId new_id(Name name) const { return require_some(graphs_.new_names.find(name)); }

  /// Runs the search. Each rename is "old new", in the order in which they were made.
  std::vector<std::string> search() {
    find_renames(state);
    std::vector<std::string> renames;
    for (const Pair &pair : state.pairing.all())
      if (pair.renamed)
        renames.push_back(graphs_.old_graph.names[pair.old_id].str() + " " +
                          graphs_.new_graph.names[pair.new_id].str());
    return renames;
  }

  ScoredPair score(Name old_name, Name new_name) const {
    return score_pair(neighbourhood_of(old_id(old_name), state), new_id(new_name), state);
  }

private:
  MatchOptions options_;
  Profile old_;
  Program program_;
  Graphs graphs_;

public:
  SearchState state;
};

using Order = std::vector<std::string>;

/// Three calls, for a function whose name is put before this.
const std::string kBody = ":30:10\n 1: 10 mix:10\n 2: 10 heat:10\n 3: 10 cool:10\n";

} // namespace

TEST_CASE("a caller votes for what it calls in the place of an old callee", "[search]") {
  Scene scene(R"(
main:30:1
 1: 10 open:10
 2: 10 bake:10
 3: 10 close:10
)",
              R"(
main:0:0
 1: 0 open:0
 2: 0 roast:0
 3: 0 close:0
 4: 0 report:0
)");
  const Pairing &pairing = scene.state.pairing;
  BodyComparison main =
      scene.state.compare_bodies(pairing[pairing.pairs_of(scene.old_id("main"))[0]]);
  std::vector<Vote> votes = cast_votes(main, locate(main));
  REQUIRE(votes.size() == 2);
  CHECK(votes[0].old_callee == scene.old_id("bake"));
  CHECK_FALSE(votes[0].new_callee.has_value());
  CHECK((votes[1].new_callee == scene.new_id("roast")));
  CHECK(votes[1].count == 10);
}

TEST_CASE("each kind of evidence adds to a score and is named", "[search]") {
  Scene scene("bake" + kBody, "twin" + kBody + R"(
longer:0:0
 5: 0 mix:0
 7: 0 heat:0
 9: 0 cool:0
stranger:0:0
 5: 0 sing:0
 7: 0 hum:0
 9: 0
)");
  ScoredPair twin = scene.score("bake", "twin");
  ScoredPair longer = scene.score("bake", "longer");
  ScoredPair stranger = scene.score("bake", "stranger");
  CHECK(llvm::join(twin.evidence.words(), " ") == "callees shape");
  CHECK(llvm::join(longer.evidence.words(), " ") == "callees");
  CHECK(stranger.evidence.words().empty());
  CHECK(twin.score > longer.score);
  CHECK(longer.score > 0);
  CHECK(stranger.score < 0);
}

TEST_CASE("a rename opens up the callees of its function", "[search]") {
  // Nothing but its caller says anything about `grind`, which has no samples of its own.
  Scene scene("main:10:1\n 1: 10 bake:10\nbake" + kBody + " 4: 10 grind:10\n",
              "main:0:0\n 1: 0 roast:0\nroast" + kBody + " 4: 0 mill:0\nmill:0:0\n 1: 0\n");
  CHECK(scene.search() == Order{"bake roast", "grind mill"});
}

TEST_CASE("a tie is settled by a caller, and by nothing else", "[search]") {
  std::string old = "bake" + kBody;
  std::string twins = "roast" + kBody + "broil" + kBody;
  Scene tied(old, twins);
  CHECK(tied.search().empty());
  std::vector<Rejection> rejections = RejectionFinder(tied.state).of(tied.old_id("bake"));
  REQUIRE(rejections.size() == 2);
  CHECK(rejections[0].reason == Rejection::NoLead);

  Scene called(old + "main:10:1\n 1: 10 bake:10\n", twins + "main:0:0\n 1: 0 broil:0\n");
  CHECK(called.search() == Order{"bake broil"});
}

TEST_CASE("a new function goes to the old one that fits it best", "[search]") {
  std::string body = kBody + " 4: 10\n";
  Scene scene("bake" + body + "fry:40:10\n 1: 10 mix:10\n 2: 10 heat:10\n 3: 10\n 4: 10\n",
              "roast" + body);
  CHECK(scene.search() == Order{"bake roast"});
  CHECK(RejectionFinder(scene.state).of(scene.old_id("fry")).at(0).reason ==
        Rejection::CandidateHasBetterPair);
}

TEST_CASE("each objection is raised where it belongs", "[search]") {
  auto objection = [](const std::string &old, const std::string &new_text, Coverage coverage) {
    Scene scene(old, new_text, coverage);
    CHECK(scene.search().empty());
    std::string name = old.substr(0, old.find(':'));
    return require_some(RejectionFinder(scene.state).of(scene.old_id(name)).at(0).objection);
  };
  CHECK(objection("bake" + kBody, "roast" + kBody, Coverage::Part) == Objection::NotLinked);
  CHECK(objection("bake" + kBody, "roast.resume" + kBody, Coverage::Whole) ==
        Objection::DifferentPieces);
  CHECK(objection("bake.__uniq.1" + kBody, "bake.__uniq.2" + kBody, Coverage::Part) ==
        Objection::MayBeAnotherCopy);
  CHECK(objection("puts:9:1\n 1: 9\nmain:9:1\n 1: 9 puts:9\n", "main:0:0\n 1: 0 printf:0\n",
                  Coverage::Whole) == Objection::DeclaredAndCallersUnchanged);
}

TEST_CASE("a group of candidates that is too large is left out whole", "[search]") {
  std::string three = "a" + kBody + "b" + kBody + "c" + kBody;
  auto candidates = [&](uint32_t limit) {
    Scene scene("bake" + kBody, three, Coverage::Whole, {.limits = {.max_candidates = limit}});
    std::vector<NewId> all = {scene.new_id("a"), scene.new_id("b"), scene.new_id("c")};
    return Candidates(scene.state, all)
        .of(neighbourhood_of(scene.old_id("bake"), scene.state))
        .size();
  };
  CHECK(candidates(3) == 3);
  CHECK(candidates(2) == 0);
}

TEST_CASE("an old name is parsed only if its base name or a candidate calls for it", "[search]") {
  Scene scene("_ZN2v14peckEv:9:1\n 1: 9\n_ZN2v14dozeEv:9:1\n 1: 9\n_ZN2v14bakeEv" + kBody,
              "_ZN2v24peckEv:0:0\n 1: 0\n_ZN2v25roastEv" + kBody);
  scene.search();
  auto is_parsed = [&](Name name) { return scene.state.names.form(scene.old_id(name)).is_known(); };
  CHECK(is_parsed("_ZN2v14peckEv"));
  CHECK(is_parsed("_ZN2v14bakeEv"));
  CHECK_FALSE(is_parsed("_ZN2v14dozeEv"));
}
