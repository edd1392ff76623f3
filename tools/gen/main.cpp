// sprof-gen: makes a profile from perf's recordings of a binary.
#include "common/profile_io.h"
#include "common/report_flags.h"
#include "gen/report.h"
#include "sprof/generate.h"

#include <optional>
#include <vector>

namespace sprof::tool {
namespace {

constexpr std::string_view kHelp = R"(Makes a sample profile from perf's recordings of a binary.

  perf record -e cpu-clock:u -F 20000 -- ./app      on any machine; add -b if it records branches
  sprof-gen --binary app perf.data -o app.prof
  sprof-gen --binary libapp.so *.data -o lib.prof   a shared library, from several recordings

Usage: sprof-gen --binary FILE RECORDING... -o FILE [OPTION...]
A RECORDING is a perf.data, or the text of `perf script --show-mmap-events`. Counts come from
branch records if it has them, and are otherwise inferred. Context-sensitive profiles and profiles
of the kernel are left to llvm-profgen.

Options:
  --binary FILE             The program or shared library that was recorded
  --event NAME              Use this event (default: the one that says most about counts)
  --debug-file FILE         Its debug information, if that is not found by build id or link
  --dwp FILE                Its package of split DWARF (default: BINARY.dwp, or the .dwo files)
  --symbol-list             List all its functions, so that clang takes unsampled ones for cold
  --json                    Print the report as JSON
  --top N                   Other files to list (default 10; 0 for all)
  -q, --quiet               Print no report

Output:
  -o FILE                   Replaced whole or not at all
  --format FORMAT           extbinary, text, binary or gcov (default: what its compiler reads)
  --gcov-version N          1, 2 or 3 (default: what its GCC reads)
  --compress CODEC          none, zlib or zstd. No LLVM reads zstd: use it only for storage
  --use-md5                 Store names as MD5 hashes
  --no-index                Leave out sprof's look-up index and other sections that LLVM skips
  --strip-description       Leave out the description of the code, which keeps builds apart
)";

struct GenFlags {
  cl::list<std::string> recordings{cl::Positional};
  cl::opt<std::string> binary{"binary"};
  cl::opt<std::string> event{"event"};
  cl::opt<std::string> debug_file{"debug-file"};
  cl::opt<std::string> dwp{"dwp"};
  cl::opt<bool> symbol_list{"symbol-list"};
  cl::opt<bool> quiet{"quiet"};
  cl::alias quiet_alias{"q", cl::aliasopt(quiet)};
  ReportFlags report;
  OutputFlags output{/*binary_is_format=*/false};
};

Result<void> check_usage(const GenFlags &flags) {
  if (flags.binary.empty())
    return usage_error("expected --binary, with the program or library that was recorded");
  if (flags.recordings.empty())
    return usage_error("expected a recording, such as perf.data");
  if (flags.output.path().empty())
    return usage_error("expected -o, with the profile to write");
  SPROF_CHECK(refuse_repeats({&flags.binary, &flags.event, &flags.debug_file, &flags.dwp}));
  std::vector<std::string> inputs(flags.recordings.begin(), flags.recordings.end());
  inputs.insert(inputs.end(), {flags.binary, flags.debug_file, flags.dwp});
  return check_paths(inputs, flags.output.path());
}

Result<GeneratedProfile> generate(const GenFlags &flags) {
  constexpr uint64_t kMegabyte = 1'000'000;
  std::optional<Progress> progress;
  uint64_t megabytes = 0;
  auto on_progress = [&](uint64_t bytes, uint64_t total) {
    if (!progress)
      progress.emplace("reading megabyte", total / kMegabyte);
    for (; megabytes < bytes / kMegabyte; megabytes++)
      progress->advance();
  };
  WriteOptions writing = flags.output.write_options();
  return generate_profile(
      flags.binary.getValue(), {flags.recordings.begin(), flags.recordings.end()},
      {.event = flags.event,
       .debug_file = flags.debug_file.getValue(),
       .dwp_file = flags.dwp.getValue(),
       .symbol_list = flags.symbol_list,
       .descriptions = writing.format == Format::ExtBinary && writing.index && writing.descriptions,
       .files = read_options().file,
       .on_progress = on_progress});
}

Result<void> run(const GenFlags &flags) {
  SPROF_CHECK(check_usage(flags));
  SPROF_TRY(GeneratedProfile generated, generate(flags));
  for (const auto *warnings : {&generated.recordings.warnings, &generated.warnings})
    for (const std::string &warning : *warnings)
      warn(warning);

  WriteOptions writing = flags.output.write_options();
  if (!flags.output.has_format())
    writing.format = generated.format;
  SPROF_CHECK(save_profile(generated.profile, flags.output.path(), writing));
  if (flags.quiet)
    return {};

  bool is_output_taken = is_standard_output(flags.output.path());
  std::string report =
      flags.report.json
          ? json_report(generated, writing.format, flags.report.rows())
          : text_report(generated, writing.format, flags.report.rows(),
                        is_output_taken ? Palette::for_messages() : Palette::for_output());
  if (!is_output_taken)
    return write_file("-", report);
  print_to_standard_error(report);
  return {};
}

} // namespace
} // namespace sprof::tool

int main(int argc, char **argv) {
  using namespace sprof::tool;
  GenFlags flags;
  return run_tool("sprof-gen", kHelp, argc, argv, [&] { return run(flags); });
}
