// sprof-match: repairs stale profiles, or cuts out the slice that one module needs.
#include "common/diagnosis.h"
#include "common/limits.h"
#include "common/table.h"
#include "common/warnings.h"
#include "match/arguments.h"
#include "match/findings.h"
#include "match/new_program.h"
#include "match/old_code.h"
#include "match/results.h"
#include "match/slices.h"
#include "sprof/match_together.h"
#include "sprof/slice.h"

#include <llvm/Support/BuryPointer.h>

#include <algorithm>
#include <array>

namespace sprof::tool {
namespace {

constexpr std::string_view kHelp =
    R"(Repairs a stale sample profile, so that it fits the new program.

  sprof-match old.prof -p build -o new.prof       Repair it for a whole build
  sprof-match fresh.prof -p build -o kept.prof    Describe its code in it, for later repairs
  sprof-match v1.prof v2.prof -p build -o new.prof
                                                  Repair each, then add them up
  sprof-match old.prof ./app -o new.prof --renames renames.txt
  sprof-match old.prof -p build --max-stale 20    Only report, and fail if it is too stale
  sprof-match old.prof newer.prof -o fitted.prof  Make it fit a newer profile, to merge the two
  sprof-match --slice all.prof a.bc -o a.prof     Write just what one module needs

Usage: sprof-match PROFILE... NEW... [OPTION...]

PROFILE is a profile or a folder of them.
  --old PROFILE             One more; needed if NEW is profiles too
  --also PROFILE            One of the same build that gets the same repair, and stays apart
  --also-output FILE        Where that goes
  --from OLD_CODE           The code that it was recorded from, which makes the repair more exact

NEW is linked programs, IR, objects, archives and folders of objects; or newer profiles.
  -p BUILD_DIR              Run the commands of compile_commands.json; the build is not touched
  --config NAME             Its configuration, if it has several (default: an optimised one)
  --cache DIR, --no-cache   Where -p remembers its results (default: ~/.cache/sprof)
  --coverage whole|part     Whether NEW is all of the program (default: if it defines main)

Renames:
  --renames FILE            Write a line "old new" for each, with its evidence in a # line
  -r, --use-renames FILE    Take such a list as settled; "! old new" forbids a pair

Slices:
  --slice                   Read and write only the records that NEW needs
  --slices DIR              The same for each file or source apart, as DIR/FILE.slice
  --no-repair               Leave them as they are, to get the same object as from PROFILE
  --no-load-candidates      Do not read further records to look for renamed functions

Report (on standard output, or on standard error if another result goes there):
  --report FILE             Write it here instead
  --explain NAME            Say why a function was or was not matched; may be repeated
  --max-stale PERCENT       Fail, and write no profile, if more of the samples may be stale
)";

Result<MatchOptions> match_options(const MatchFlags &flags) {
  MatchOptions options{.load_candidates = !flags.no_load_candidates,
                       .explain = {flags.explain.begin(), flags.explain.end()},
                       .limits = limits().match,
                       .threads = threads()};
  if (!flags.use_renames.empty()) {
    SPROF_TRY(options.reviewed, read_renames(flags.use_renames.getValue()));
  }
  return options;
}

struct OldProfile {
  std::string path;
  Reader reader;
};

/// One run, from opening the inputs to writing the results. Every check comes before the writing.
class MatchRun {
public:
  MatchRun(const MatchFlags &flags, MatchOptions options, double max_stale)
      : flags_(flags), options_(std::move(options)), max_stale_(max_stale) {}
  MatchRun(const MatchRun &) = delete;
  MatchRun &operator=(const MatchRun &) = delete;
  /// The process ends next, and freeing a large program function by function takes long.
  ~MatchRun() { llvm::BuryPointer(std::make_unique<Program>(std::move(program_))); }

  Result<void> run(const MatchArguments &arguments) {
    SPROF_CHECK(open_old(arguments.old_profiles));
    SPROF_CHECK(read_code(arguments.new_paths));
    if (flags_.no_repair) {
      SPROF_TRY(Profile part, slice(olds_[0].reader, program_));
      return save_profile(part, flags_.output.path(), write_options(part));
    }

    std::vector<const Reader *> readers;
    readers.reserve(olds_.size());
    for (const OldProfile &old : olds_)
      readers.push_back(&old.reader);
    bool whole = !flags_.slice && program_.coverage == Coverage::Whole;
    SPROF_CHECK(check_reviewed(flags_.use_renames, options_.reviewed, readers, program_, whole));
    for (const OldProfile &old : olds_)
      SPROF_CHECK(match_one(old));
    if (given(flags_.max_stale)) {
      Result<void> passed = check_gate();
      if (!passed) {
        SPROF_CHECK(write_report(flags_, compared_, findings_.sum));
        return passed;
      }
    }
    return write();
  }

private:
  Result<void> open_old(const std::vector<std::string> &paths) {
    SameFile is_output(flags_.output.path());
    if (auto path = std::ranges::find_if(paths, is_output); path != paths.end()) {
      SPROF_TRY(lock_, lock_for_update(*path));
      replaced_ = static_cast<size_t>(path - paths.begin());
    }
    for (const std::string &path : paths) {
      SPROF_TRY(Reader reader, open_profile(path));
      olds_.push_back({path, std::move(reader)});
    }
    compared_.profile = paths.size() == 1 ? paths[0] : counted(paths.size(), "profile");
    return {};
  }

  Result<void> read_code(const std::vector<std::string> &paths) {
    // An empty profile does not say whether the program should have probes.
    const Reader &typical = std::ranges::max_element(olds_, {}, [](const OldProfile &old) {
                              return old.reader.function_count() != 0;
                            })->reader;
    SPROF_TRY(program_, read_new_program(paths, {flags_.builds.begin(), flags_.builds.end()},
                                         flags_, typical.traits(), compared_));
    program_.coverage =
        given(flags_.coverage).value_or(flags_.slice ? Coverage::Part : program_.coverage);
    compared_.coverage = program_.coverage;
    if (!flags_.old_code.empty()) {
      SPROF_TRY(old_code_, read_old_code(flags_, typical.traits()));
    }
    return {};
  }

  Result<void> match_one(const OldProfile &old) {
    Result<void> done = flags_.slice ? match_slice(old) : match_whole(old);
    if (done) {
      warn_of_skipped(old.path, old.reader);
      return {};
    }
    Error error = done.error();
    if (error.file.empty() && olds_.size() > 1)
      error.file = old.path;
    return error;
  }

  void add_findings(const OldProfile &old, Match &found, double faulty_share) {
    if (olds_.size() > 1)
      for (Explanation &explanation : found.explanations)
        explanation.lines.insert(explanation.lines.begin(), "In " + printable(old.path) + ":");
    warn_of_unrepaired(old.path, found);
    findings_.add(found, faulty_share);
  }

  Result<void> match_slice(const OldProfile &old) {
    SPROF_TRY(Match found, match_module(old.reader, program_, options_));
    // A slice should read only a few records, so the recording is judged only if none was found.
    if (found.account.compared() == 0)
      SPROF_CHECK(check_recording(old.path, old.reader, program_));
    add_findings(old, found, /*faulty_share=*/0);
    if (flags_.output.path().empty())
      return {};
    SPROF_TRY(repaired_, slice_with_repairs(old.reader, program_, found));
    return {};
  }

  Result<void> match_whole(const OldProfile &old) {
    SPROF_TRY(double faulty_share, check_recording(old.path, old.reader, program_));
    std::optional<Profile> described;
    if (old_code_) {
      SPROF_TRY(described, describe_with(*old_code_, old.path, old.reader, options_.limits));
    }
    const Source &source = described ? static_cast<const Source &>(*described) : old.reader;
    SPROF_TRY(Match found,
              flags_.also.empty() ? match(source, program_, options_) : match_with_second(source));
    // --max-stale has its own report and error for a lone profile of which nothing was compared.
    bool gate_will_fail =
        given(flags_.max_stale) && olds_.size() == 1 && found.account.compared() == 0;
    bool is_said_to_be_part = given(flags_.coverage) == Coverage::Part;
    if (found.is_other_program && !is_said_to_be_part && !gate_will_fail)
      return other_program_error(old.path);
    add_findings(old, found, faulty_share);
    if (flags_.output.path().empty())
      return {};
    SPROF_TRY(Profile repaired, apply_match(source, found, threads()));
    if (olds_.size() > 1)
      return merger_.add(repaired);
    repaired_ = std::move(repaired);
    return {};
  }

  /// Matches `first` together with the profile of --also, and repairs that one.
  Result<Match> match_with_second(const Source &first) {
    SPROF_TRY(Reader reader, open_profile(flags_.also));
    SPROF_CHECK(check_recording(flags_.also, reader, program_));
    std::optional<Profile> described;
    if (old_code_) {
      SPROF_TRY(described, describe_with(*old_code_, flags_.also, reader, options_.limits));
    }
    const Source &second = described ? static_cast<const Source &>(*described) : reader;
    SPROF_TRY(Match found, match_together(std::array{&first, &second}, program_, options_));
    SPROF_TRY(second_repaired_, apply_match(second, found, threads()));
    warn_of_skipped(flags_.also, reader);
    return found;
  }

  Result<void> check_gate() const {
    bool has_failed_sources = !compared_.failures.empty();
    // The records of those sources were not even read.
    if (flags_.slice && has_failed_sources)
      return failure("--max-stale cannot check a slice of sources that did not compile");
    return check_staleness(findings_, has_failed_sources, max_stale_);
  }

  Error other_program_error(const std::string &path) const {
    std::string what = "this looks like a profile of another program: next to none of its samples "
                       "are in functions that " +
                       compared_.program + " could account for";
    if (!compared_.failures.empty())
      what += ", though " + counted(compared_.failures.size(), "source") + " did not compile";
    else
      what += "; if that is a part of the right program, give --coverage part";
    return {ErrorCode::Incompatible, what, path};
  }

  WriteOptions write_options(const Profile &profile) const {
    if (flags_.slice)
      return write_options_for_slice(flags_);
    WriteOptions options = replaced_
                               ? flags_.output.write_options_replacing(olds_[*replaced_].reader)
                               : flags_.output.write_options();
    flags_.output.note_if_leaving_gcov(olds_[0].path, olds_[0].reader.format(), options.format);
    // The result is meant for a compiler, and no stock one reads zstd.
    if (!options.compression && profile.traits().compression == Compression::Zstd)
      options.compression = Compression::Zlib;
    return options;
  }

  Result<void> write() {
    if (flags_.output.path().empty())
      return write_results(flags_, compared_, findings_.sum, std::nullopt);
    if (!repaired_) {
      Merged merged = std::move(merger_).finish();
      warn_if_saturated(merged);
      repaired_ = std::move(merged.profile);
    }
    return write_results(flags_, compared_, findings_.sum,
                         RepairedProfile{*repaired_, write_options(*repaired_),
                                         replaced_.has_value(),
                                         second_repaired_ ? &*second_repaired_ : nullptr});
  }

  const MatchFlags &flags_;
  MatchOptions options_;
  double max_stale_;

  std::optional<UpdateLock> lock_;
  std::vector<OldProfile> olds_;
  /// The one of those that the output replaces.
  std::optional<size_t> replaced_;
  Program program_;
  std::optional<Program> old_code_;
  MatchInputs compared_;
  Findings findings_;
  /// The output. Several repaired profiles are added up in `merger_` first.
  std::optional<Profile> repaired_;
  std::optional<Profile> second_repaired_; ///< That of --also.
  Merger merger_{{.threads = threads()}};
};

Result<void> run(const MatchFlags &flags) {
  SPROF_TRY(MatchArguments arguments, check_arguments(flags));
  SPROF_TRY(double max_stale, parse_percent("--max-stale", flags.max_stale));
  SPROF_TRY(MatchOptions options, match_options(flags));
  if (given(flags.slices))
    return write_slices(flags, arguments, std::move(options));
  return MatchRun(flags, std::move(options), max_stale).run(arguments);
}

} // namespace
} // namespace sprof::tool

int main(int argc, char **argv) {
  using namespace sprof::tool;
  MatchFlags flags;
  return run_tool("sprof-match", std::string(kHelp).append(kReportHelp).append(kOutputHelp), argc,
                  argv, [&] { return run(flags); });
}
