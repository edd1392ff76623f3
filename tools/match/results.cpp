#include "match/results.h"

#include "common/mapped_inputs.h"

#include <vector>

namespace sprof::tool {
namespace {

Result<void> stage_text(const std::string &path, std::string_view text,
                        std::vector<OutputFile> &staged) {
  SPROF_TRY(OutputFile file, OutputFile::create(path));
  SPROF_CHECK(file.write(text));
  staged.push_back(std::move(file));
  return {};
}

Result<void> stage_report(const MatchFlags &flags, const MatchInputs &compared, const Match &found,
                          std::vector<OutputFile> &staged) {
  // A report on standard output cannot be taken back.
  SPROF_CHECK(check_inputs_unchanged());
  bool to_standard_error = flags.report.empty() && (is_standard_output(flags.output.path()) ||
                                                    is_standard_output(flags.renames.getValue()));
  std::string path = given(flags.report).value_or("-");
  Palette palette = to_standard_error ? Palette::for_messages() : Palette::for_output(path);
  std::string text = flags.style.json ? json_report(compared, found, flags.style)
                                      : text_report(compared, found, flags.style, palette);
  if (!to_standard_error)
    return stage_text(path, text, staged);
  print_to_standard_error(text);
  return {};
}

Result<void> commit_all(std::vector<OutputFile> &staged) {
  for (OutputFile &file : staged)
    SPROF_CHECK(file.commit());
  return {};
}

} // namespace

Result<void> write_report(const MatchFlags &flags, const MatchInputs &compared,
                          const Match &found) {
  std::vector<OutputFile> staged;
  SPROF_CHECK(stage_report(flags, compared, found, staged));
  return commit_all(staged);
}

Result<void> write_results(const MatchFlags &flags, const MatchInputs &compared, const Match &found,
                           const std::optional<RepairedProfile> &repaired) {
  std::optional<StagedProfile> profile;
  if (repaired) {
    SPROF_TRY(profile, StagedProfile::write(repaired->profile, flags.output.path(),
                                            repaired->options, repaired->replaces_input));
  }
  std::optional<StagedProfile> second;
  if (repaired && repaired->second) {
    SPROF_TRY(second, StagedProfile::write(*repaired->second, flags.also_output, repaired->options,
                                           /*replaces_input=*/false));
  }
  std::vector<OutputFile> texts;
  if (!flags.renames.empty())
    SPROF_CHECK(stage_text(flags.renames, format_renames(found.rename_list()), texts));
  SPROF_CHECK(stage_report(flags, compared, found, texts));
  // The profile may be the only copy of an input, so it goes last.
  SPROF_CHECK(commit_all(texts));
  if (second)
    SPROF_CHECK(second->commit());
  return profile ? profile->commit() : Result<void>();
}

} // namespace sprof::tool
