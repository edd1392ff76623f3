#include "matcher/result/explain.h"

#include "matcher/weights.h"

#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

namespace sprof::matcher {
namespace {

constexpr size_t kRejectionsShown = 3;

std::string in_quotes(Name name) { return "'" + printable(name.str()) + "'"; }

std::string score_text(const Evidence &evidence, float score) {
  std::string text = llvm::formatv("score {0:F1}", score).str();
  for (std::string_view word : evidence.words())
    text.append(", ").append(word);
  return text;
}

const char *objection_text(Objection objection) {
  switch (objection) {
  case Objection::Forbidden:
    return "the pair is forbidden";
  case Objection::DifferentPieces:
    return "one is a piece that the compiler split off, and the other is not that piece";
  case Objection::DeclaredAndCallersUnchanged:
    return "the new function is only declared, and its callers have not changed";
  case Objection::MayBeAnotherCopy:
    return "the old name may be another file's copy of the function";
  case Objection::DeclaredAndOldMayLiveOn:
    return "the new function is only declared, and the old one may live elsewhere";
  case Objection::AlreadyRecorded:
    return "the new function has samples of its own, and neither a caller nor a name links the two";
  case Objection::OneBuild:
    return "nothing shows that the code has changed";
  case Objection::MayBeAnotherTarget:
    return "the two may be different targets of an indirect call";
  case Objection::NotLinked:
    break;
  }
  return "the old function may live elsewhere, and neither a caller nor a rule links the two";
}

std::string reason_text(const Rejection &rejection) {
  switch (rejection.reason) {
  case Rejection::Objected:
    return objection_text(*rejection.objection);
  case Rejection::ScoreTooLow:
    return llvm::formatv("it needs {0:F1}", weights::kMinScore);
  case Rejection::CandidateHasBetterPair:
    return "it has a better match";
  case Rejection::NoLead:
    break;
  }
  return "another pair scores about as well, or no caller supports this one";
}

class Explainer {
public:
  Explainer(const Query &query, const Decisions &decisions)
      : query_(query), decisions_(decisions), graphs_(decisions.graphs) {}

  std::vector<std::string> run() && {
    for (OldId id : query_.old_ids)
      explain_old(id);
    for (NewId id : query_.new_ids)
      explain_new(id);
    if (lines_.empty())
      say("Neither the profile nor the program has a function of this name.");
    return std::move(lines_);
  }

private:
  void say(std::string line) { lines_.push_back(std::move(line)); }
  std::string name_of(OldId id) const { return in_quotes(graphs_.old_graph.names[id]); }
  std::string name_of(NewId id) const { return in_quotes(graphs_.repaired_name(id)); }

  void explain_old(OldId id) {
    std::string name = name_of(id);
    switch (decisions_.fates[id]) {
    case Fate::Unused:
      return say(name + " is in none of the records that this module uses.");
    case Fate::Matched:
      for (const SuccessorDecision &successor : decisions_.successors_of(id))
        explain_successor(successor);
      for (OldId version : graphs_.old_graph.other_versions[id])
        for (const SuccessorDecision &successor : decisions_.successors_of(version))
          explain_successor(successor);
      if (auto cooled = decisions_.coolings.find(id); cooled != decisions_.coolings.end())
        say(llvm::formatv("Calls of it are gone, so it keeps {0:P0} of its counts.",
                          cooled->second.of_all));
      return;
    case Fate::FollowsParent: {
      const RenamedPiece &piece = decisions_.pieces.at(id);
      return say(name + " is now " + in_quotes(piece.new_name) + ", because it is a piece of " +
                 name_of(piece.parent) + ".");
    }
    case Fate::ParentIsDescribed:
      return say(name + " keeps its name, because it is a piece of " +
                 in_quotes(parent_symbol_of(graphs_.old_graph.names[id].text())) +
                 ", which the program has.");
    case Fate::JoinsCaller:
      return say(name + " is gone, and its code is now part of " +
                 name_of(decisions_.joined_helpers.at(id).caller.new_id) + ".");
    case Fate::LivesElsewhere:
      say(name + " is not in the program and was not matched; it may live elsewhere, and its "
                 "samples stay under that name.");
      break;
    case Fate::Gone:
      say(name + " is not in the program and was not matched; its samples stay under that name.");
      break;
    }
    if (auto found = decisions_.rejections_of_old.find(id);
        found != decisions_.rejections_of_old.end())
      list_rejections(found->second, Side::New);
    else
      say("It was no candidate for a rename: its record was not loaded, or no function is new.");
  }

  void explain_new(NewId id) {
    bool has_samples = false;
    for (const SuccessorDecision &successor : decisions_.successors) {
      auto is_helper = [&](const Extraction &extraction) { return extraction.helper == id; };
      if (successor.pair.new_id != id && std::ranges::none_of(successor.extractions, is_helper))
        continue;
      has_samples = true;
      OldId main = graphs_.old_graph.main_versions[successor.pair.old_id];
      if (std::ranges::count(query_.old_ids, main) == 0)
        explain_successor(successor);
    }
    if (has_samples)
      return;
    auto entered = std::ranges::find(decisions_.entered, id, &EnteredFunction::id);
    if (entered != decisions_.entered.end())
      return say(llvm::formatv("{0} had no samples, and its callers give it the entry count {1}.",
                               name_of(id), entered->count));
    say(name_of(id) + " has no samples and was given none.");
    if (auto found = decisions_.rejections_of_new.find(id);
        found != decisions_.rejections_of_new.end())
      list_rejections(found->second, Side::Old);
    else if (!graphs_.new_graph.renamable[id] && graphs_.new_graph.is_used(id))
      say("The profiled binary had a function of this name, so it is not new.");
  }

  void explain_successor(const SuccessorDecision &successor) {
    const Pair &pair = successor.pair;
    if (!graphs_.old_graph.is_main_version(pair.old_id))
      say(llvm::formatv("Its version with checksum {0} goes to {1} too.",
                        graphs_.old_graph.bodies[pair.old_id].checksums.only().value_or(0),
                        name_of(pair.new_id)));
    else if (pair.renamed)
      say(name_of(pair.old_id) + " is now " + name_of(pair.new_id) + " (" +
          (pair.evidence.reviewed ? "reviewed" : score_text(pair.evidence, pair.score)) + ").");
    else
      say(name_of(pair.old_id) + " keeps its name.");
    if (decisions_.successors_of(pair.old_id).size() > 1)
      say(llvm::formatv("It was split, and this name gets {0:P0} of its record.",
                        successor.portion.size()));
    explain_locations(successor);
  }

  bool has_same_code(const Pair &pair) const {
    return are_same_code(graphs_.old_graph.descriptions[pair.old_id].get(),
                         graphs_.new_graph.descriptions[pair.new_id].get());
  }

  void explain_locations(const SuccessorDecision &successor) {
    if (!graphs_.new_graph.has_body(successor.pair.new_id))
      return say("Its body is not described, so its locations stay.");
    switch (successor.freshness) {
    case Freshness::Fresh:
      return say(has_same_code(successor.pair) ? "Its description shows that its code is the same."
                                               : "Its locations fit the new body as they are.");
    case Freshness::Unaligned:
      return say("It was edited, and no alignment gives counts that fit its edges. It is left to "
                 "the compiler, and its locations count as unplaced.");
    case Freshness::Unchecked:
      return say("Too little is known to tell whether it fits, so its locations stay.");
    case Freshness::FitsNoBody:
      return say("The program has several bodies of this name, and it fits none. Its locations "
                 "stay, and count as unplaced.");
    case Freshness::MisplacedCalls:
      return say("It has calls where the new body has none, as a sum of two builds does. Its "
                 "locations stay, and count as unplaced.");
    case Freshness::Repaired:
      break;
    }
    std::span<const Line> lines = graphs_.old_graph.bodies[successor.pair.old_id].lines;
    auto count = [&](LocationFate fate) {
      return std::ranges::count_if(lines, [&](const Line &line) {
        return decisions_.fate_of(line.location, successor) == fate;
      });
    };
    say(llvm::formatv("Its body changed. Of {0} locations, {1} moved and {2} are gone.",
                      lines.size(), count(LocationFate::Moves), count(LocationFate::Dropped)));
    for (const Extraction &extraction : successor.extractions)
      say(llvm::formatv("{0} went into the new helper {1}.", extraction.moves.size(),
                        name_of(extraction.helper)));
  }

  /// `shown` is the side of the candidates.
  void list_rejections(std::span<const Rejection> rejections, Side shown) {
    if (rejections.empty())
      say("No unmatched function shares a caller, a callee, a name or a body with it.");
    for (const Rejection &rejection :
         rejections.first(std::min(rejections.size(), kRejectionsShown))) {
      const ScoredPair &pair = rejection.pair;
      say("Not " + (shown == Side::Old ? name_of(pair.old_id) : name_of(pair.new_id)) + " (" +
          score_text(pair.evidence, pair.score) + "): " + reason_text(rejection) + ".");
    }
  }

  const Query &query_;
  const Decisions &decisions_;
  const Graphs &graphs_;
  std::vector<std::string> lines_;
};

} // namespace

Explanation explain(const Query &query, const Decisions &decisions) {
  return {query.text, Explainer(query, decisions).run()};
}

} // namespace sprof::matcher
