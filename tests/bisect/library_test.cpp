// bisect(), with tests that look into the profile of each trial.
#include "bisect/planted.h"
#include "sprof/bisect.h"
#include "stored_descriptions/described.h"

#include <algorithm>
#include <random>
#include <set>

namespace sprof::test {
namespace {

using NameSet = std::set<std::string>;
using Causes = std::set<NameSet>;
using Rule = std::function<Outcome(const NameSet &from_bad)>;

NameSet taken_from_bad(const Source &mixture) {
  NameSet names;
  require_ok(for_each_function(mixture, [&](Function function) {
    if (function.head() == kBadHead)
      names.insert(mixture.names()[function.name()].str());
  }));
  return names;
}

TrialTest by_rule(const Rule &rule) {
  return [rule](const Trial &trial) {
    return rule(taken_from_bad(require_ok(Reader::open(trial.path))));
  };
}

Rule fails_on(const Causes &causes) {
  return [causes](const NameSet &from_bad) {
    auto is_present = [&](const NameSet &cause) { return std::ranges::includes(from_bad, cause); };
    return std::ranges::any_of(causes, is_present) ? Outcome::Fail : Outcome::Pass;
  };
}

Causes causes_in(const Bisection &found) {
  Causes causes;
  for (const Cause &cause : found.causes) {
    NameSet names;
    for (const Culprit &culprit : cause.culprits)
      names.insert(found.names[culprit.name].str());
    causes.insert(names);
  }
  return causes;
}

const Profile &repair_in(const Bisection &found) {
  if (!found.repaired)
    throw std::logic_error("expected a repaired profile");
  return *found.repaired;
}

struct Pair {
  explicit Pair(unsigned functions)
      : good(parse(numbered_functions(functions, kGoodHead))),
        bad(parse(numbered_functions(functions, kBadHead))) {}

  Result<Bisection> search(const Rule &rule, const BisectOptions &options = {}) const {
    return bisect(good, bad, by_rule(rule), options);
  }

  Profile good;
  Profile bad;
};

} // namespace

TEST_CASE("one cause among 1,000 functions takes 10 runs, and 4 that check") {
  std::string culprit = GENERATE("f0", "f617", "f999");
  Bisection found = require_ok(Pair(1000).search(fails_on({{culprit}})));
  CHECK(causes_in(found) == Causes{{culprit}});
  CHECK(found.runs <= 14);
  NameSet left = taken_from_bad(repair_in(found));
  CHECK(left.size() == 999);
  CHECK_FALSE(left.contains(culprit));
}

TEST_CASE("any planted causes are found, whether they take one function or several") {
  unsigned seed = GENERATE(range(0U, 20U));
  std::mt19937 random(seed);
  constexpr unsigned kFunctions = 37;
  Causes planted;
  NameSet used;
  for (unsigned cause = 0; cause <= seed % 3; cause++) {
    NameSet names;
    for (size_t size = 1 + (random() % 3); names.size() < size;)
      if (std::string name = "f" + std::to_string(random() % kFunctions); used.insert(name).second)
        names.insert(name);
    planted.insert(names);
  }
  Bisection found = require_ok(Pair(kFunctions).search(fails_on(planted)));
  CHECK(causes_in(found) == planted);
  CHECK(taken_from_bad(repair_in(found)).size() == kFunctions - used.size());
}

TEST_CASE("a function that only one profile has may be the cause") {
  Pair pair(20);
  Profile empty;
  Bisection extra = require_ok(bisect(empty, pair.bad, by_rule(fails_on({{"f3", "f8"}}))));
  CHECK(causes_in(extra) == Causes{{"f3", "f8"}});
  CHECK_FALSE(extra.causes[0].culprits[0].good_samples.has_value());
  CHECK(repair_in(extra).function_count() == 18);

  Profile shorter = parse(numbered_functions(15, kBadHead));
  Bisection missing = require_ok(bisect(pair.good, shorter, [](const Trial &trial) {
    Reader mixture = require_ok(Reader::open(trial.path));
    return require_ok(mixture.find("f17")) ? Outcome::Pass : Outcome::Fail;
  }));
  CHECK(causes_in(missing) == Causes{{"f17"}});
  CHECK(repair_in(missing).function_count() == 16);
}

TEST_CASE("every trial has the summary, symbols, flags and names of the bad profile") {
  Profile bad = parse(numbered_functions(9, kBadHead) + "caller:5:2\n 1: 5 only_called:5\n");
  bad.add_symbol("only_called");
  bad.traits().partial = true;
  Summary summary = require_ok(compute_summary(bad));
  std::string last_passed;
  auto test = [&](const Trial &trial) {
    Reader mixture = require_ok(Reader::open(trial.path));
    CHECK(mixture.stored_summary() == summary);
    CHECK(mixture.traits().partial);
    CHECK(require_ok(mixture.in_symbol_list("only_called")));
    CHECK(require_ok(mixture.find_name("only_called")).has_value());
    if (taken_from_bad(mixture).contains("caller"))
      return Outcome::Fail;
    last_passed = read_file(trial.path);
    return Outcome::Pass;
  };
  Bisection found = require_ok(bisect(parse(numbered_functions(9, kGoodHead)), bad, test));
  CHECK(to_bytes(repair_in(found), found.write) == last_passed);
}

TEST_CASE("only functions that differ are suspects, whatever their names' form") {
  TempDir folder;
  std::string same = "same:9:1\n 1: 9 b:4 a:5\n 2: b:1\n  1: 1\n 2: a:1\n  1: 1\n";
  Profile good = parse("f:1:1\n 1: 1 a:1\n" + same);
  Reader bad = require_ok(Reader::open(
      folder.write("bad", to_bytes(parse(same + "f:1:2\n 1: 1 a:1\n"), {.md5_names = true}))));
  Bisection found = require_ok(bisect(good, bad, by_rule(fails_on({{Name(guid_of("f")).str()}}))));
  CHECK(found.differing == 1);
  CHECK(found.runs == 2);
  CHECK(causes_in(found) == Causes{{"f"}});
}

TEST_CASE("the two ends hold all the contexts, versions and descriptions of their profiles") {
  Traits traits{.context_sensitive = GENERATE(false, true), .probe_based = GENERATE(false, true)};
  Profile good = random_described(1, traits, 2);
  Profile bad = random_described(2, traits, 2);
  std::vector<std::vector<std::string>> ends;
  Error error = require_error(bisect(good, bad, [&](const Trial &trial) {
    ends.push_back(contents_of(require_ok(Reader::open(trial.path))));
    return Outcome::Pass;
  }));
  CHECK(error.what == "the bad profile does not fail");
  REQUIRE(ends.size() == 2);
  CHECK(ends[0] == contents_of(good));
  CHECK(ends[1] == contents_of(bad));
}

TEST_CASE("the search goes around trials that are skipped") {
  Bisection found = require_ok(Pair(64).search([](const NameSet &from_bad) {
    if (from_bad.contains("f2") != from_bad.contains("f60"))
      return Outcome::Skip;
    return fails_on({{"f40"}})(from_bad);
  }));
  CHECK(causes_in(found) == Causes{{"f40"}});
  CHECK(found.causes[0].is_exact);
  CHECK(found.repaired.has_value());
}

TEST_CASE("what skips leave open is not reported as settled") {
  Bisection tied = require_ok(Pair(16).search([](const NameSet &from_bad) {
    if (from_bad.contains("f2") != from_bad.contains("f9"))
      return Outcome::Skip;
    return fails_on({{"f9"}})(from_bad);
  }));
  CHECK(causes_in(tied) == Causes{{"f2", "f9"}});
  CHECK_FALSE(tied.causes[0].is_exact);

  Bisection unproven = require_ok(Pair(16).search([](const NameSet &from_bad) {
    return from_bad.size() == 15 ? Outcome::Skip : fails_on({{"f3"}})(from_bad);
  }));
  CHECK(causes_in(unproven) == Causes{{"f3"}});
  CHECK_FALSE(unproven.repaired.has_value());
}

TEST_CASE("a search needs a good profile that passes, and a bad one of its kind that fails") {
  Pair pair(8);
  TempDir folder;
  auto error_of = [&](Outcome always) {
    Error error = require_error(
        pair.search([&](const NameSet &) { return always; }, {.state = folder / "state"}));
    CHECK(std::filesystem::is_empty(folder.path()));
    return error.what;
  };
  CHECK(error_of(Outcome::Fail) == "the good profile does not pass");
  CHECK(error_of(Outcome::Pass) == "the bad profile does not fail");
  CHECK(contains(error_of(Outcome::Skip), "the good profile was skipped"));

  auto by_summary = [&](const Trial &trial) {
    Summary summary = require_some(require_ok(Reader::open(trial.path)).stored_summary());
    return summary == require_ok(summary_of(pair.bad)) ? Outcome::Fail : Outcome::Pass;
  };
  CHECK(contains(require_error(bisect(pair.good, pair.bad, by_summary)).what, "hot thresholds"));
  CHECK(contains(require_error(bisect(pair.bad, pair.bad, by_summary)).what, "same samples"));
  CHECK(contains(require_error(bisect(parse("[a:1 @ b]:1:1\n 1: 1\n"), pair.bad, by_summary)).what,
                 "context-sensitive"));
}

TEST_CASE("a search that is stopped after every run repeats none") {
  Pair pair(50);
  TempDir folder;
  Rule rule = fails_on({{"f7", "f31"}, {"f44"}});
  Bisection whole = require_ok(pair.search(rule));
  for (uint32_t done = 0; done < whole.runs; done++) {
    auto one_run = [&](const Trial &trial) -> Result<Outcome> {
      REQUIRE(trial.number > done);
      if (trial.number > done + 1)
        return Error{ErrorCode::Io, "stop"};
      return by_rule(rule)(trial);
    };
    Result<Bisection> found = bisect(pair.good, pair.bad, one_run, {.state = folder / "state"});
    REQUIRE(found.ok() == (done + 1 == whole.runs));
    if (found) {
      CHECK(causes_in(*found) == causes_in(whole));
      CHECK(found->resumed_runs == done);
    }
  }
}

TEST_CASE("the state of another search is refused, and left as it is") {
  TempDir folder;
  std::string state = folder / "state";
  Rule rule = fails_on({{"f3"}});
  require_ok(Pair(8).search(rule, {.state = state, .test_name = "a"}));
  std::string saved = read_file(state);
  auto error_of = [&](unsigned functions, const std::string &path, const std::string &name) {
    return require_error(Pair(functions).search(rule, {.state = path, .test_name = name}));
  };
  CHECK(contains(error_of(9, state, "a").what, "other profiles"));
  CHECK(contains(error_of(8, state, "b").what, "another command"));
  CHECK(read_file(state) == saved);
  CHECK(error_of(8, folder.write("notes", "my notes\n"), "a").code == ErrorCode::UnknownFormat);
  CHECK(error_of(8, folder.write("damaged", saved + "12 maybe\n"), "a").line > 1);
  CHECK(error_of(8, folder.path(), "a").code == ErrorCode::InvalidArgument);
}

TEST_CASE("exit statuses mean what they mean to git bisect run") {
  CHECK(outcome_of_exit_status(0) == Outcome::Pass);
  CHECK(outcome_of_exit_status(125) == Outcome::Skip);
  for (int status : {1, 124, 126, 127})
    CHECK(outcome_of_exit_status(status) == Outcome::Fail);
  for (int status : {-9, 128, 255})
    CHECK_FALSE(outcome_of_exit_status(status).has_value());
}

} // namespace sprof::test
