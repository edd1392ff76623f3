// Repairing a stale profile. match() compares an old profile with the new program and returns a
// plain value; apply_match() writes that into a new profile, which a stock compiler uses as it is.
//
//   SPROF_TRY(Match found, match(reader, program));
//   SPROF_TRY(Profile repaired, apply_match(reader, found));
//
// Inside a compiler, match_module() reads only the records that one module needs.
#pragma once

#include "sprof/export.h"
#include "sprof/lookup.h"
#include "sprof/profile.h"
#include "sprof/program.h"
#include "sprof/reader.h"
#include "sprof/renames.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sprof {

/// Bounds on the matcher's work, set well above what real programs need.
struct MatchLimits {
  /// Locations in one function. Past it, matching fails with ErrorCode::LimitExceeded.
  uint32_t max_function_locations = 1U << 22;
  /// Pairs of locations weighed at once. A larger function is aligned only within a band around its
  /// surest calls.
  uint32_t max_alignment_cells = 1U << 22;
  /// Bytes in a name whose structure is examined. A longer one is matched by other evidence. Past
  /// 8,192 bytes a name is not demangled, so only its suffixes are told from the rest.
  uint32_t max_parsed_name_bytes = 1U << 14;
  /// Functions that one function is compared with in a round. A larger group of similar functions
  /// is left out until enough of them have been matched on other evidence.
  uint32_t max_candidates = 64;
};

struct MatchOptions {
  /// Pairs to take as settled, and pairs never to make.
  RenameList reviewed = {};
  /// match_module() only. If false, a record that is not loaded already is not a candidate.
  bool load_candidates = true;
  /// Functions to give an Explanation for, by old or new name, as search_names() finds them.
  std::vector<std::string> explain = {};
  MatchLimits limits = {};
  unsigned threads = 1;
};

/// What speaks for a rename.
struct Evidence {
  bool reviewed = false; ///< The pair was given as settled.
  bool position = false; ///< A matched caller calls the new name instead of the old.
  bool callees = false;  ///< Both call or inline the same functions.
  bool checksum = false; ///< The probe checksums are equal.
  bool shape = false;    ///< The bodies have code at the same locations.
  bool name = false;     ///< The names are alike.
  bool rule = false;     ///< Learnt rules turn the old name into the new.
  bool content = false;  ///< The descriptions of the two show mostly the same code.

  /// The names of the members that are set, in the order above. Reports print these.
  std::vector<std::string_view> words() const {
    std::vector<std::string_view> set;
    for (auto [is_set, word] : {std::pair(reviewed, "reviewed"),
                                {position, "position"},
                                {callees, "callees"},
                                {checksum, "checksum"},
                                {shape, "shape"},
                                {name, "name"},
                                {rule, "rule"},
                                {content, "content"}})
      if (is_set)
        set.emplace_back(word);
    return set;
  }
};

struct Rename {
  NameId old_name = {};
  NameId new_name = {};
  Evidence evidence;
  /// From 0 to 1. It orders renames for review, and is not a calibrated probability.
  double confidence = 0;
  /// The part of the old function's counts that goes to this name: below 1 if it was split.
  /// What its renames leave over stays under the old name.
  double share = 1;
  /// That part, as a sum of line counts.
  uint64_t samples = 0;
};

/// One edit that explains many renames, such as "v10" to "v11". Either side may be empty.
struct Rule {
  std::string from;
  std::string to;
  /// The renames that show it.
  uint64_t renames = 0;
};

struct Move {
  Location from;
  Location to;

  friend auto operator<=>(const Move &, const Move &) = default;
};

/// A call that does not go to its old callee's main successor.
struct CallRedirect {
  Location location; ///< In the old profile.
  NameId old_callee = {};
  /// Empty if the call is gone. A copy that was inlined here then joins the callee's own record.
  std::optional<NameId> new_callee;
};

/// Code that moved from a function into a new helper.
struct HelperMoves {
  /// Of the new call.
  Location site;
  NameId helper = {};
  /// Of the helper, in a probe-based profile.
  uint64_t checksum = 0;
  /// Sorted.
  std::vector<Move> moves = {};
};

/// The parts, from 0 to 1, that one successor of a split function gets at a location of its record.
struct LocationShare {
  Location location; ///< In the old profile.
  double of_count = 1;
  double of_calls = 1;
};

/// Where the samples of one old function go, in its own record and in every inlined copy.
struct LocationMap {
  NameId old_name = {};
  NameId new_name = {};
  /// The checksum that repaired nodes get; 0 leaves theirs. A node that has it already stays as it
  /// is.
  uint64_t checksum = 0;
  /// Sorted. Lists every location that has a place in the new body, even the same one, by its base
  /// discriminator. A line offset that has wrapped around stays unless it is listed.
  std::vector<Move> moves = {};
  /// Sorted by location.
  std::vector<CallRedirect> redirects = {};
  /// Locations that went into a new helper, which becomes an inlinee.
  std::vector<HelperMoves> extracted = {};
  /// A function with several versions has a map for each. This one is for the nodes that have this
  /// checksum or, if it is 0, for all the others.
  uint64_t old_checksum = 0;
  /// Sorted. In a split, the locations whose code or calls not all the successors have. The others
  /// are divided by Rename::share.
  std::vector<LocationShare> shares = {};
  /// The old function was a helper whose code is now part of `new_name`, its only caller.
  bool joins_caller = false;
};

/// A function that runs less often than it did, because calls of it are gone and none took their
/// place. Copies that are inlined at the calls that remain keep their counts.
struct Cooling {
  NameId old_name = {};
  /// The shares, from 0 to 1, that its own record keeps, and each copy whose call is gone.
  double record_share = 1;
  double outlined_share = 1;
};

/// A new function whose entry count follows from the counts of its callers. It gets a record.
struct EntryCount {
  NameId new_name = {};
  uint64_t checksum = 0;
  uint64_t count = 0;
  /// Those that run once for each entry. The compiler infers the rest.
  std::vector<Location> locations = {};
  /// As for Profile::set_description(), or empty.
  std::string description = {};
};

/// The description of today's code that one version of an old function gets, because its counts fit
/// that code once the match is applied.
struct NewDescription {
  NameId old_name = {};
  /// Of the version's nodes, or 0 for those that have none. In a probe-based profile it is unused.
  uint64_t old_checksum = 0;
  NameId new_name = {};
  /// With `bytes`, as for Profile::set_description(). If both are empty, the version loses its
  /// description, so that it can be summed with a newer line profile of other code.
  uint64_t checksum = 0;
  std::string bytes = {};
};

/// Every line count of the records that were matched, each counted once.
struct SPROF_EXPORT SampleAccount {
  uint64_t fresh = 0;    ///< Under the same name at the same location. Includes `unchecked`.
  uint64_t moved = 0;    ///< Under the same name at another location.
  uint64_t renamed = 0;  ///< Placed under another name.
  uint64_t unplaced = 0; ///< Their function or their location is gone, or they fit nowhere.
  /// The part of `unchecked` whose function the program does not describe.
  uint64_t elsewhere = 0;
  /// The part of `fresh` that stays only because there was nothing to compare it with.
  uint64_t unchecked = 0;

  SampleAccount &operator+=(const SampleAccount &other);
  /// The sum of fresh, moved, renamed and unplaced.
  uint64_t total() const;
  /// The total without what is unchecked.
  uint64_t compared() const;
  /// The share of compared() that is not fresh, from 0 to 100; 0 if nothing was compared.
  double stale_percent() const;
};

/// Unplaced samples of one function.
struct Loss {
  /// FitsNoBody, MisplacedCalls and Unaligned leave the function as it is, since nothing says where
  /// its samples belong.
  enum class Cause : uint8_t {
    Gone,           ///< The function or some of its locations.
    FitsNoBody,     ///< The program has several bodies of its name, and it is none of them.
    MisplacedCalls, ///< It has calls where the code has none, as a sum of two builds does.
    Unaligned,      ///< It was edited, and no alignment gives counts that fit its edges.
    CallsGone,      ///< Some of its calls, so it was cooled down.
  };

  NameId old_name = {};
  uint64_t samples = 0;
  /// If false, the function was matched.
  bool whole_function = false;
  Cause cause = Cause::Gone;
};

struct Explanation {
  /// As given in MatchOptions::explain.
  std::string query;
  /// Sentences, free of control bytes.
  std::vector<std::string> lines;
};

/// What the matcher found. It owns its names, and outlives the profile and the program.
struct SPROF_EXPORT Match {
  /// What every NameId here refers to. New names are canonical, as a profile should spell them.
  NameTable names;
  /// Hottest first.
  std::vector<Rename> renames;
  /// Most used first.
  std::vector<Rule> rules;
  /// Only for functions whose locations, calls or checksum change.
  std::vector<LocationMap> maps;
  SampleAccount account;
  /// Hottest first.
  std::vector<Loss> losses;
  std::vector<Explanation> explanations;
  /// match_module() only: the module's own records and those of its renamed functions, in index
  /// order. A record that was only looked at is not among them.
  std::vector<FunctionIndex> records;
  /// match() only: next to nothing of the profile belongs to the program. Applying such a match
  /// damages the few functions that the two share by chance, such as `main`.
  bool is_other_program = false;
  /// match() only: for the functions with samples, if the program's code is of a known CodeKind.
  std::vector<NewDescription> descriptions;
  /// match() only, and only against code. Both are in the order of their names.
  std::vector<Cooling> coolings;
  std::vector<EntryCount> entry_counts;
  /// Where the functions are now, by their names in the repaired profile. Empty unless both the
  /// profile and the program know source files.
  GcovSymbols gcov_symbols;

  /// The two names of one of `renames`, taken from the right table.
  Name old_name_of(const Rename &rename) const { return names[rename.old_name]; }
  Name new_name_of(const Rename &rename) const { return names[rename.new_name]; }

  /// The renames, with their evidence as comments.
  RenameList rename_list() const;
  /// Makes `lookup` find each renamed function's old samples by its new name.
  void add_renames_to(Lookup &lookup) const;
};

/// Matches every version of every function of `profile`. A probe-based profile needs a probe-based
/// program, and the reverse. The result does not depend on the order of functions in either.
SPROF_EXPORT Result<Match> match(const Source &profile, const Program &program,
                                 const MatchOptions &options = {});

/// Matches one module, reading its functions' records and, on demand, those of candidates for a
/// rename. The repaired slice is apply_match() of `reader.extract(found.records)`.
SPROF_EXPORT Result<Match> match_module(const Reader &reader, const Program &module,
                                        const MatchOptions &options = {});

/// The names in a reviewed list that lead nowhere, as it spells them.
struct UnknownNames {
  /// The matcher ignores their pairs.
  std::vector<std::string> not_in_profile;
  /// The matcher trusts their pairs, so unless these live elsewhere, samples would be lost.
  std::vector<std::string> not_in_program;
};

/// Finds the typing mistakes in a list that is meant for MatchOptions::reviewed.
SPROF_EXPORT Result<UnknownNames> find_unknown_names(const RenameList &reviewed,
                                                     const Reader &reader, const Program &program);

/// `profile` with the renames and location maps of `found` applied to records, inlinees, call
/// targets, contexts and the symbol list. What `found` does not mention is copied. Where this
/// brings together counts with different checksums, they stay apart as versions. A profile from
/// Reader::extract() passes on the summary of the whole. A function gets its new description, or
/// else keeps the one that it had as long as its locations stay.
SPROF_EXPORT Result<Profile> apply_match(const Source &profile, const Match &found,
                                         unsigned threads = 1);

} // namespace sprof
