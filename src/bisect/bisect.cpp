// Joins the search to profiles, files and the caller's test.
#include "sprof/bisect.h"

#include "bisect/mixer.h"
#include "bisect/run_log.h"
#include "bisect/search.h"
#include "sprof/update_lock.h"
#include "support/stable_hash.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

#include <numeric>
#include <system_error>
#include <utility>

namespace sprof {
namespace {

constexpr int kSkipStatus = 125;
// A shell reports a signal as 128 plus its number.
constexpr int kLastFailureStatus = 127;

/// A folder in $TMPDIR that goes with this object.
class TrialFolder {
public:
  TrialFolder() = default;
  TrialFolder(const TrialFolder &) = delete;
  TrialFolder &operator=(const TrialFolder &) = delete;
  ~TrialFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  /// The path is absolute, since a test may change its folder.
  Result<std::filesystem::path> create() {
    llvm::SmallString<0> name;
    std::error_code error = llvm::sys::fs::createUniqueDirectory("sprof-bisect", name);
    if (!error)
      path_ = std::filesystem::absolute(name.c_str(), error);
    if (error)
      return Error{ErrorCode::Io,
                   "cannot create a temporary folder (TMPDIR chooses where): " + error.message()};
    return path_;
  }

private:
  std::filesystem::path path_;
};

WriteOptions options_for_trials(WriteOptions options, const Source &bad) {
  options.keep_summary = true;
  // No compiler reads zstd.
  if (!options.compression && bad.traits().compression == Compression::Zstd)
    options.compression = Compression::Zlib;
  return options;
}

/// Every mixture follows from the two at the ends. Writing those also shows, before the first run,
/// whether the format can hold them.
Result<uint64_t> hash_ends(const Mixer &mixer, const SuspectSet &all, const WriteOptions &options) {
  uint64_t hash = 0;
  for (const SuspectSet &end : {SuspectSet(), all}) {
    SPROF_TRY(Profile mixture, mixer.mix(end));
    SPROF_TRY(std::vector<std::byte> bytes, encode(mixture, options));
    hash = stable_combine(
        hash, stable_hash({reinterpret_cast<const char *>(bytes.data()), bytes.size()}));
  }
  return hash;
}

class Tester {
public:
  Tester(const Mixer &mixer, const TrialTest &test, const WriteOptions &options, RunLog &log)
      : mixer_(mixer), test_(test), options_(options), log_(log) {}

  Result<Outcome> test_set(const SuspectSet &from_bad) {
    uint64_t trial = hash_of(from_bad);
    if (std::optional<Outcome> known = log_.find(trial))
      return *known;
    SPROF_TRY(Profile mixture, mixer_.mix(from_bad));
    SPROF_TRY(Outcome outcome, test_profile(mixture, from_bad.size()));
    SPROF_CHECK(log_.add(trial, outcome));
    return outcome;
  }

  /// An error unless no suspect passes, and all of them fail.
  Result<void> check_ends(const Source &good, const SuspectSet &all) {
    SPROF_TRY(Outcome of_good, test_set({}));
    if (of_good == Outcome::Skip)
      return give_up("the good profile was skipped, and it must pass");
    if (of_good == Outcome::Fail) {
      SPROF_TRY(Outcome unchanged, test_profile(good, 0));
      return give_up(unchanged == Outcome::Pass
                         ? "the good profile passes as it is, but not with the hot thresholds, "
                           "symbol list and flags of the bad one; so those are a cause"
                         : "the good profile does not pass");
    }
    SPROF_TRY(Outcome of_bad, test_set(all));
    if (of_bad != Outcome::Fail)
      return give_up(of_bad == Outcome::Skip ? "the bad profile was skipped, and it must fail"
                                             : "the bad profile does not fail");
    return {};
  }

private:
  // A new path for each trial makes a build that goes by paths or by times see the change.
  Result<Outcome> test_profile(const Source &profile, size_t from_bad) {
    TrialFolder folder;
    SPROF_TRY(std::filesystem::path path, folder.create());
    path /= options_.format == Format::Gcov ? "trial.afdo" : "trial.prof";
    SPROF_CHECK(write_profile(profile, path, options_));
    return test_({.path = path,
                  .number = log_.size() + 1,
                  .from_bad = static_cast<uint32_t>(from_bad),
                  .differing = static_cast<uint32_t>(mixer_.suspects().size())});
  }

  // The test will be mended before the next try, so its outcomes must not be resumed.
  Error give_up(std::string why) const {
    log_.remove_file();
    return {ErrorCode::Incompatible, std::move(why)};
  }

  const Mixer &mixer_;
  const TrialTest &test_;
  const WriteOptions &options_;
  RunLog &log_;
};

void add_cause(const FailingSet &set, const Mixer &mixer, Bisection &result) {
  Cause &cause = result.causes.emplace_back();
  cause.is_exact = set.is_exact;
  for (uint32_t member : set.members) {
    const Suspect &suspect = mixer.suspects()[member];
    cause.culprits.push_back(
        {result.names.intern(suspect.name), suspect.good_samples, suspect.bad_samples});
  }
}

} // namespace

std::optional<Outcome> outcome_of_exit_status(int status) {
  if (status < 0 || status > kLastFailureStatus)
    return std::nullopt;
  if (status == kSkipStatus)
    return Outcome::Skip;
  return status == 0 ? Outcome::Pass : Outcome::Fail;
}

Result<Bisection> bisect(const Source &good, const Source &bad, const TrialTest &test,
                         const BisectOptions &options) {
  // The state is replaced and removed, which must not happen to a device or a folder.
  std::error_code unknown;
  bool is_special = std::filesystem::exists(options.state, unknown) &&
                    !std::filesystem::is_regular_file(options.state, unknown);
  if (options.state == "-" || is_special)
    return Error{ErrorCode::InvalidArgument, "the state must be kept in a file", options.state};

  SPROF_TRY(Mixer mixer, Mixer::create(good, bad, options.write.threads));
  SuspectSet all(mixer.suspects().size());
  std::iota(all.begin(), all.end(), 0);
  if (all.empty())
    return Error{ErrorCode::Incompatible, "every function has the same samples in both profiles"};

  Bisection result;
  result.write = options_for_trials(options.write, bad);
  result.differing = static_cast<uint32_t>(all.size());
  SPROF_TRY(uint64_t profiles, hash_ends(mixer, all, result.write));
  std::optional<UpdateLock> lock;
  if (!options.state.empty()) {
    SPROF_TRY(lock, UpdateLock::acquire(options.state, options.on_wait));
  }
  SPROF_TRY(RunLog log, RunLog::open(options.state, {profiles, stable_hash(options.test_name)}));
  result.resumed_runs = log.size();

  Tester tester(mixer, test, result.write, log);
  SPROF_CHECK(tester.check_ends(good, all));
  SPROF_TRY(SearchResult found,
            find_causes(all, [&](const SuspectSet &set) { return tester.test_set(set); }));
  result.runs = log.size();
  for (const FailingSet &cause : found.causes)
    add_cause(cause, mixer, result);
  if (found.rest_passes) {
    SPROF_TRY(result.repaired, mixer.mix(found.rest));
  }
  return result;
}

} // namespace sprof
