#include "match/old_code.h"

#include "common/table.h"
#include "common/tool.h"
#include "ir/file_kinds.h"
#include "match/new_program.h"

namespace sprof::tool {
namespace {

/// A profile that fits its code worse than this was recorded from another version.
constexpr double kMaxStalePercent = 1;

// A folder's own IR comes first, because its commands would compile the sources as they are now.
bool is_build(const std::string &path) {
  if (std::error_code unknown; !std::filesystem::exists(path + "/compile_commands.json", unknown))
    return path.ends_with(".json");
  Result<std::vector<std::filesystem::path>> code = ir::files_named_by(path);
  return code && code->empty();
}

} // namespace

Result<Program> read_old_code(const MatchFlags &flags, const Traits &profile) {
  std::vector<std::string> files;
  std::vector<std::string> builds;
  for (const std::string &path : flags.old_code)
    (is_build(path) ? builds : files).push_back(path);
  MatchInputs ignored;
  SPROF_TRY(Program code, read_new_program(files, builds, flags, profile, ignored));
  if (code.sampled)
    return usage_error("--from takes the code that was recorded, and " + files.front() +
                       " is a profile");
  return code;
}

Result<Profile> describe_with(const Program &code, const std::string &path, const Reader &profile,
                              const MatchLimits &limits) {
  SPROF_TRY(Match found, match(profile, code, {.limits = limits, .threads = threads()}));
  if (found.is_other_program || (found.account.compared() == 0 && found.account.total() != 0))
    return Error{ErrorCode::Incompatible,
                 "next to none of its samples are in the code that --from names", path};
  if (double stale = found.account.stale_percent(); stale > kMaxStalePercent)
    warn(path + ": " + percent(stale / 100) +
         " of its samples do not fit the code that --from names, so it was recorded from other "
         "code. It is first repaired for that, and the report leaves this step out");
  return apply_match(profile, found, threads());
}

} // namespace sprof::tool
