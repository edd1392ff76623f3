#include "match/arguments.h"

#include "ir/file_kinds.h"
#include "support/io/input_file.h"

#include <algorithm>
#include <array>

namespace sprof::tool {
namespace {

bool same_destination(const std::string &a, const std::string &b) {
  return same_file(a, b) || (is_standard_output(a) && is_standard_output(b));
}

Result<void> check_usage(const MatchFlags &flags) {
  if (flags.paths.empty())
    return usage_error("give a profile, then the new program");
  if (flags.paths.size() == 1 && flags.builds.empty())
    return usage_error(
        "give the new program: a linked program, IR, objects, -p BUILD_DIR or a newer profile");
  if (given(flags.configuration) && flags.builds.empty())
    return usage_error("--config goes with -p");
  if (!flags.makes_slices() && (flags.no_repair || flags.no_load_candidates))
    return usage_error("--no-repair and --no-load-candidates go with --slice or --slices");
  if (flags.makes_slices() && flags.output.write_options().format != Format::ExtBinary)
    return usage_error("a slice needs extended binary, which alone holds the summary of the whole "
                       "profile; sprof-dump --format text shows it");
  if (flags.makes_slices() && !flags.old_code.empty())
    return usage_error("--from would read all of the old code for each slice; describe the profile "
                       "once with sprof-match PROFILE OLD_CODE -o described.prof");
  if (flags.no_repair && flags.slice && flags.output.path().empty())
    return usage_error("--no-repair needs -o");
  bool asks_for_renames = given(flags.renames) || given(flags.use_renames);
  bool asks_for_report =
      given(flags.report) || given(flags.max_stale) || flags.style.json || !flags.explain.empty();
  if (flags.no_repair && (asks_for_renames || asks_for_report))
    return usage_error("--no-repair matches nothing, so it has no renames and no report");
  bool has_other_results = flags.slice || !flags.output.path().empty() || given(flags.renames) ||
                           given(flags.coverage) || asks_for_report;
  if (given(flags.slices) && (has_other_results || flags.slices.empty() || flags.slices == "-"))
    return usage_error(
        "--slices takes a folder, and writes nothing else; for one module's report, use --slice");
  if (flags.also.empty() != flags.also_output.empty())
    return usage_error("--also and --also-output go together");
  if (!flags.also.empty() &&
      (flags.makes_slices() || flags.output.path().empty() || flags.also_output == "-"))
    return usage_error(
        "--also needs -o and a file for --also-output, and does not go with --slice or --slices");
  std::array<std::string, 4> results = {flags.output.path(), flags.renames, flags.report,
                                        flags.also_output};
  for (size_t i = 0; i < results.size(); i++)
    for (size_t j = 0; j < i; j++)
      if (same_destination(results[i], results[j]))
        return usage_error("two results cannot both go to " + results[i]);
  return {};
}

bool is_folder_of_profiles(const std::string &folder) {
  Result<std::vector<std::filesystem::path>> code = ir::files_named_by(folder);
  if (!code || !code->empty())
    return false;
  Result<std::vector<Input>> files = expand_folders(std::array{Input{folder}});
  return files && std::ranges::any_of(*files, [](const Input &file) {
           return Reader::open(file.path, read_options()).ok();
         });
}

// A pipe can be read only once, so it is not looked into. --old takes one as an old profile.
Result<bool> holds_profiles(const std::string &path) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown))
    return is_folder_of_profiles(path);
  if (!std::filesystem::is_regular_file(path, unknown) || path.ends_with(".ll"))
    return false;
  SPROF_TRY(InputFile file, InputFile::open(path, read_options().file));
  return !ir::is_program_file(file.bytes());
}

// The profiles before the code are all old. With no code, the first is old and the rest are newer.
Result<size_t> count_old_profiles(const MatchFlags &flags) {
  size_t count = 1;
  for (; count < flags.paths.size(); count++) {
    SPROF_TRY(bool is_profile, holds_profiles(flags.paths[count]));
    if (!is_profile)
      break;
  }
  bool code_follows = count < flags.paths.size() || !flags.builds.empty();
  return code_follows ? count : 1;
}

Result<MatchArguments> sort_arguments(const MatchFlags &flags) {
  SPROF_TRY(size_t old_count, count_old_profiles(flags));
  auto first_new = flags.paths.begin() + static_cast<std::ptrdiff_t>(old_count);
  std::vector<Input> old_inputs;
  for (auto path = flags.paths.begin(); path != first_new; ++path)
    old_inputs.push_back({*path});
  for (const std::string &path : flags.more_old)
    old_inputs.push_back({path});
  SPROF_TRY(old_inputs, expand_folders(old_inputs, flags.output.path()));

  MatchArguments arguments{.old_profiles = {}, .new_paths = {first_new, flags.paths.end()}};
  for (const Input &input : old_inputs)
    arguments.old_profiles.push_back(input.path);
  if (arguments.old_profiles.empty())
    return failure("the folders of old profiles hold no files");
  for (const std::string &path : arguments.new_paths)
    if (std::error_code unknown;
        std::filesystem::is_directory(path, unknown) && is_folder_of_profiles(path))
      return usage_error(path + " holds profiles and no code: put it before the code, or give it "
                                "with --old; name newer profiles one by one");
  if (flags.makes_slices() && arguments.old_profiles.size() > 1)
    return usage_error("slices are made from one profile; repair several into one first");
  if (!flags.also.empty() && arguments.old_profiles.size() > 1)
    return usage_error("--also takes one PROFILE; merge the recordings of one build first");
  return arguments;
}

// Only a whole repair may replace an old profile: a slice would lose the rest of it.
Result<void> protect_inputs(const MatchFlags &flags, const MatchArguments &arguments) {
  std::vector<std::string> inputs = {flags.use_renames, flags.also};
  std::vector<std::string> code = arguments.new_paths;
  code.insert(code.end(), flags.old_code.begin(), flags.old_code.end());
  for (const std::string &path : code) {
    SPROF_TRY(std::vector<std::filesystem::path> files, ir::files_named_by(path));
    inputs.insert(inputs.end(), files.begin(), files.end());
  }
  for (const std::string &build : flags.builds)
    inputs.insert(inputs.end(), {build, build + "/compile_commands.json"});
  SPROF_CHECK(check_paths(inputs, flags.output.path()));
  if (flags.slice)
    SPROF_CHECK(check_paths(arguments.old_profiles, flags.output.path()));
  inputs.insert(inputs.end(), arguments.old_profiles.begin(), arguments.old_profiles.end());
  SPROF_CHECK(check_paths(inputs, flags.also_output));
  SPROF_CHECK(check_paths(inputs, flags.report));
  return check_paths(inputs, flags.renames);
}

} // namespace

Result<MatchArguments> check_arguments(const MatchFlags &flags) {
  SPROF_CHECK(check_usage(flags));
  SPROF_CHECK(refuse_repeats({&flags.use_renames, &flags.also, &flags.also_output, &flags.slices}));
  SPROF_TRY(MatchArguments arguments, sort_arguments(flags));
  SPROF_CHECK(protect_inputs(flags, arguments));
  return arguments;
}

} // namespace sprof::tool
