// sprof-bisect: finds the functions whose samples make a command fail.
#include "bisect/command.h"
#include "bisect/report.h"
#include "common/profile_io.h"
#include "common/table.h"
#include "sprof/bisect.h"

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace sprof::tool {
namespace {

constexpr std::string_view kHelp = R"(Finds the functions whose samples make a command fail.

  sprof-bisect good.prof bad.prof -- ./test.sh                  name the functions
  sprof-bisect good.prof bad.prof -o fixed.prof -- ./test.sh    and take them from good.prof
  sprof-bisect /dev/null bad.prof -- ./test.sh                  with no good profile

Usage: sprof-bisect GOOD BAD [OPTION...] -- COMMAND...
COMMAND finds the profile to try in $SPROF_PROFILE. It exits with 0 if that passes, with 125 if it
cannot tell, and with any other status up to 127 if it fails. A higher one stops the search.
Every trial has the hot thresholds of BAD.

Options:
  -o FILE                   Write BAD with the culprits taken from GOOD, once that has passed
  --state FILE              Save each run here, to resume from (default: sprof-bisect.state)
  --format FORMAT           Of the trials and -o: extbinary, or gcov if BAD is, unless this says
  --gcov-version N, --compress CODEC, --use-md5[=false], --split-layout[=false]
                            These apply to both too, and are as in sprof-merge
  --no-index, --strip-description, --drop-profile-symbol-list
                            So are these
)";

// Past this ratio of their samples, the thresholds of one profile are far from right for the other.
constexpr uint64_t kMaxLengthRatio = 2;

struct Flags {
  cl::list<std::string> profiles{cl::Positional};
  cl::opt<std::string> state{"state", cl::init("sprof-bisect.state")};
  ReportFlags report;
  OutputFlags output;
};

Result<void> check_usage(const Flags &flags, std::span<const std::string> command) {
  if (flags.profiles.size() != 2 || command.empty())
    return usage_error("give a good profile, a bad one, then -- and a command");
  if (is_standard_output(flags.output.path()))
    return usage_error("-o needs a file, since the report goes to standard output");
  std::vector<std::string> paths = {flags.profiles[0], flags.profiles[1]};
  SPROF_CHECK(check_paths(paths, flags.state));
  paths.push_back(flags.state);
  return check_paths(paths, flags.output.path());
}

// A search may take hours, and its command may well overwrite an input, so they are not mapped.
Result<Reader> read_whole(const std::string &path) {
  ReadOptions options = read_options();
  options.file.copy = true;
  return Reader::open(path, options);
}

Result<void> warn_of_thresholds(const Reader &good, const Reader &bad, const WriteOptions &write) {
  if (!stores_summary(write, bad.traits())) {
    warn("this format stores no summary, so a compiler may move its hot thresholds between runs");
    return {};
  }
  SPROF_TRY(Summary of_good, summary_of(good, threads()));
  SPROF_TRY(Summary of_bad, summary_of(bad, threads()));
  auto [fewer, more] = std::minmax(of_good.total_count, of_bad.total_count);
  if (fewer != 0 && more / kMaxLengthRatio > fewer)
    warn("GOOD has " + counted(of_good.total_count, "sample") + " and BAD has " +
         with_commas(of_bad.total_count) +
         ", so GOOD's functions will compile differently under BAD's thresholds; sprof-merge "
         "--weighted-input scales a profile");
  return {};
}

// A relative path in the command names another program in another folder.
std::string name_of_test(std::span<const std::string> command) {
  std::string name = real_path(".");
  for (const std::string &word : command)
    name.append(1, '\0').append(word);
  return name;
}

Result<Outcome> run_trial(const std::vector<std::string> &command, const Trial &trial) {
  note("run " + with_commas(trial.number) + " takes " + with_commas(trial.from_bad) + " of " +
       counted(trial.differing, "function") + " from BAD");
  return run_test_command(command, trial.path);
}

Result<void> run(const Flags &flags, const std::vector<std::string> &command) {
  SPROF_CHECK(check_usage(flags, command));
  SPROF_TRY(Reader good, read_whole(flags.profiles[0]));
  SPROF_TRY(Reader bad, read_whole(flags.profiles[1]));
  BisectOptions options{.write = flags.output.write_options(),
                        .state = flags.state.getValue(),
                        .test_name = name_of_test(command),
                        .on_wait = [&] { note_waiting_for(flags.state); }};
  if (!flags.output.has_format() && bad.format() == Format::Gcov)
    options.write.format = Format::Gcov;
  SPROF_CHECK(warn_of_thresholds(good, bad, options.write));
  warn_of_skipped(flags.profiles[1], bad);

  auto test = [&](const Trial &trial) { return run_trial(command, trial); };
  SPROF_TRY(Bisection found, bisect(good, bad, test, options));
  SPROF_CHECK(write_file("-", bisection_report(found, flags.report)));
  if (found.repaired && !flags.output.path().empty())
    SPROF_CHECK(save_profile(*found.repaired, flags.output.path(), found.write));
  std::error_code ignored;
  std::filesystem::remove(options.state, ignored);
  if (!found.repaired)
    return failure("the command skipped BAD with these taken from GOOD, so there may be more "
                   "causes, and no profile is written");
  return {};
}

} // namespace
} // namespace sprof::tool

int main(int argc, char **argv) {
  using namespace sprof::tool;
  // The command is set aside first, since the parser would take a word that starts with @ for a
  // file of options.
  char **end = argv + argc;
  char **dashes = std::find(argv, end, std::string_view("--"));
  std::vector<std::string> command(dashes == end ? end : dashes + 1, end);
  Flags flags;
  return run_tool("sprof-bisect", std::string(kHelp).append(kReportHelp),
                  static_cast<int>(dashes - argv), argv, [&] { return run(flags, command); });
}
