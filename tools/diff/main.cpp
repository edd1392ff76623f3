// sprof-diff: compares two profiles.
#include "common/limits.h"
#include "common/name_options.h"
#include "common/profile_io.h"
#include "common/table.h"
#include "common/warnings.h"
#include "diff/flags.h"
#include "diff/report.h"
#include "diff/select.h"
#include "sprof/compare.h"
#include "sprof/files.h"
#include "sprof/matcher.h"

#include <optional>
#include <vector>

namespace sprof::tool {
namespace {

constexpr std::string_view kHelp = R"(Compares two sample profiles.

  sprof-diff old.prof new.prof                        how alike they are, and what changed most
  sprof-diff old.prof new.prof --match                the same, past renames and moved lines
  sprof-diff old.prof new.prof --min-similarity 90    fail a CI job if they are less alike

Usage: sprof-diff OLD NEW [OPTION...]
The figures are those of llvm-profdata overlap --sample.

Options:
  -r, --use-renames FILE    First rename OLD's functions, by lines of "old new"
  --match                   First match OLD to the program that NEW was recorded from
  --flatten                 First flatten both, so that changes in inlining do not count
  --min-similarity PERCENT  Exit with 1 if the similarity is lower
  --function NAME           List only this function, which is named as for sprof-dump
  --containing TEXT         List only functions whose name or context has TEXT in it
  --names-from FILE         Name MD5 hashes from a profile, an ELF file or a list
  -o FILE                   Write here instead of to standard output
  --format FORMAT           report (default) or json
)";

// The old profile under the new one's names, if any option asks for that.
Result<std::optional<Profile>> update_old(const DiffFlags &flags, const Reader &old_profile,
                                          const Source &new_profile) {
  RenameList reviewed;
  if (given(flags.renames)) {
    SPROF_TRY(reviewed, read_renames(flags.renames.getValue()));
  }
  if (flags.match) {
    SPROF_TRY(Program program, describe_profile(new_profile, threads()));
    SPROF_CHECK(check_reviewed(flags.renames, reviewed, std::array{&old_profile}, program,
                               /*whole=*/false));
    SPROF_TRY(Match found,
              match(old_profile, program,
                    {.reviewed = reviewed, .limits = limits().match, .threads = threads()}));
    note("matching found " + counted(found.renames.size(), "rename") + ", and moved lines in " +
         counted(found.maps.size(), "function"));
    SPROF_TRY(Profile matched, apply_match(old_profile, found, threads()));
    return matched;
  }
  if (reviewed.renames.empty())
    return std::nullopt;
  warn_of_splits(reviewed.renames);
  SPROF_TRY(Profile renamed, rename(old_profile, reviewed.renames, {threads()}));
  return renamed;
}

Result<Comparison> compare_flat(const Source &old_profile, const Source &new_profile) {
  SPROF_TRY(Profile old_flat, flatten(old_profile, {threads()}));
  SPROF_TRY(Profile new_flat, flatten(new_profile, {threads()}));
  return compare(old_flat, new_flat, threads());
}

Result<Comparison> compare_files(const DiffFlags &flags) {
  SPROF_TRY(NameTable known, read_known_names(flags.names_from));
  SPROF_TRY(Reader old_file, open_profile(flags.profiles[0]));
  SPROF_TRY(Reader new_profile, open_profile(flags.profiles[1]));
  SPROF_TRY(std::optional<Profile> updated, update_old(flags, old_file, new_profile));
  const Source &old_profile = updated ? static_cast<const Source &>(*updated) : old_file;
  SPROF_TRY(Comparison comparison, flags.flatten ? compare_flat(old_profile, new_profile)
                                                 : compare(old_profile, new_profile, threads()));
  note_hidden_versions(flags.profiles[0], old_profile);
  note_hidden_versions(flags.profiles[1], new_profile);
  warn_of_skipped(flags.profiles[0], old_file);
  warn_of_skipped(flags.profiles[1], new_profile);
  // Interning gives a GUID its text. Names that neither profile has must not answer --function.
  for (uint32_t id = 0; id < known.size(); id++)
    if (comparison.names.find(known[NameId{id}]))
      comparison.names.intern(known[NameId{id}]);
  return comparison;
}

Result<void> run(const DiffFlags &flags) {
  if (flags.profiles.size() != 2)
    return usage_error("expected two profiles, OLD and NEW");
  SPROF_CHECK(refuse_repeats({&flags.renames, &flags.function, &flags.containing}));
  SPROF_TRY(double min_similarity, parse_percent("--min-similarity", flags.min_similarity));
  std::vector<std::string> inputs(flags.names_from.begin(), flags.names_from.end());
  inputs.insert(inputs.end(), {flags.profiles[0], flags.profiles[1], flags.renames});
  SPROF_CHECK(check_paths(inputs, flags.output));
  SPROF_TRY(Comparison comparison, compare_files(flags));
  select_changes(flags, comparison);
  auto render = flags.report.json || flags.format == DiffFormat::Json ? json_report : text_report;
  SPROF_CHECK(write_file(flags.output.getValue(), render(flags, comparison)));
  // Rounding in a long sum must not fail a figure that is exactly on the threshold.
  constexpr double kRoundingError = 1e-12;
  if (comparison.similarity + kRoundingError < min_similarity)
    return failure("the similarity, " + percent(comparison.similarity, 3) + ", is below " +
                   percent(min_similarity, 3));
  return {};
}

} // namespace
} // namespace sprof::tool

int main(int argc, char **argv) {
  using namespace sprof::tool;
  DiffFlags flags;
  return run_tool("sprof-diff", std::string(kHelp).append(kReportHelp), argc, argv,
                  [&] { return run(flags); });
}
