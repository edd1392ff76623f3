#include "match/new_program.h"

#include "common/profile_io.h"
#include "common/table.h"
#include "ir/file_kinds.h"
#include "sprof/ir.h"
#include "sprof/machine_code.h"
#include "sprof/reader.h"
#include "support/io/input_file.h"
#include "support/io/packing.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Path.h>

#include <deque>

namespace sprof::tool {
namespace {

Result<Program> describe_profiles(const std::vector<ir::FileContents> &files,
                                  const Traits &old_traits, MatchInputs &compared) {
  Program program;
  for (const ir::FileContents &file : files) {
    SPROF_TRY(Reader newer,
              Reader::borrow(std::as_bytes(std::span(file.bytes)), read_options(), file.name));
    warn_if_empty(file.name, newer);
    if (newer.traits().probe_based != old_traits.probe_based)
      return Error{ErrorCode::Incompatible,
                   "only one of the two profiles is probe-based; record both with "
                   "-fpseudo-probe-for-profiling, or neither",
                   file.name};
    SPROF_TRY(Program described, describe_profile(newer, threads()));
    if (&file == &files.front())
      program = std::move(described);
    else
      program.append(std::move(described));
  }
  compared.program = files.size() == 1 ? files.front().name : counted(files.size(), "profile");
  return program;
}

std::filesystem::path cache_folder(const MatchFlags &flags) {
  llvm::SmallString<0> usual;
  if (flags.no_cache)
    return {};
  if (flags.cache.empty() && llvm::sys::path::cache_directory(usual))
    return std::filesystem::path(usual.c_str()) / "sprof";
  return flags.cache.getValue();
}

ir::Inputs inputs_for(const std::vector<std::string> &builds, const MatchFlags &flags) {
  return {.builds = {builds.begin(), builds.end()},
          .describe_machine_code = describe_machine_code,
          .configuration = flags.configuration,
          .cache = cache_folder(flags),
          .file = read_options().file};
}

/// Turns a crash of LLVM's reader on damaged bitcode into an error.
template <class Read> auto with_crash_recovery(Read read) {
  llvm::CrashRecoveryContext::Enable();
  auto result = read();
  llvm::CrashRecoveryContext::Disable();
  return result;
}

Result<ir::ReadProgram> read_ir(ir::Inputs inputs, const Traits &profile) {
  std::optional<Progress> progress;
  inputs.on_progress = [&](size_t total) {
    if (!progress)
      progress.emplace("reading code", total);
    progress->advance();
  };
  return with_crash_recovery([&] { return ir::read_program(inputs, profile, threads()); });
}

Result<Program> describe_ir(const ir::Inputs &inputs, const Traits &profile,
                            MatchInputs &compared) {
  SPROF_TRY(ir::ReadProgram read, read_ir(inputs, profile));
  for (const std::string &warning : read.warnings)
    warn(warning);
  for (const Error &failure : read.failures)
    warn(failure.file +
         " did not compile, so its functions count as living elsewhere: " + failure.what);
  compared.program = counted(read.modules, "module");
  compared.failures = std::move(read.failures);
  return std::move(read.program);
}

} // namespace

Result<Program> read_new_program(const std::vector<std::string> &paths,
                                 const std::vector<std::string> &builds, const MatchFlags &flags,
                                 const Traits &profile, MatchInputs &compared) {
  ir::Inputs inputs = inputs_for(builds, flags);
  std::vector<ir::FileContents> profiles;
  std::deque<InputFile> kept;
  // A file is read here to see whether it is a profile. The bytes of a pipe are kept, as they
  // come once. A file of code is closed again, for there may be thousands.
  for (const std::string &path : paths) {
    if (std::error_code ignored;
        std::filesystem::is_directory(path, ignored) || path.ends_with(".ll")) {
      inputs.paths.emplace_back(path);
      continue;
    }
    SPROF_TRY(InputFile file, InputFile::open(path, read_options().file));
    bool is_code = ir::is_program_file(file.bytes());
    if (is_code && file.is_mapped())
      inputs.paths.emplace_back(path);
    else
      (is_code ? inputs.contents : profiles)
          .push_back({path, kept.emplace_back(std::move(file)).bytes()});
  }

  if (profiles.empty())
    return describe_ir(inputs, profile, compared);
  if (profiles.size() < paths.size() + builds.size()) {
    SPROF_CHECK(require_plain(profiles.front().bytes, profiles.front().name));
    return usage_error(
        profiles.front().name +
        " is not IR, a program, an object or an archive, as the other NEW arguments are");
  }
  return describe_profiles(profiles, profile, compared);
}

Result<void> for_each_new_unit(const std::vector<std::string> &paths, const MatchFlags &flags,
                               const Traits &profile, const ir::UnitVisitor &visit) {
  ir::Inputs inputs = inputs_for({flags.builds.begin(), flags.builds.end()}, flags);
  inputs.paths.assign(paths.begin(), paths.end());
  SPROF_TRY(std::vector<std::string> warnings, with_crash_recovery([&] {
              return ir::for_each_unit(inputs, profile, threads(), visit);
            }));
  for (const std::string &warning : warnings)
    warn(warning);
  return {};
}

} // namespace sprof::tool
