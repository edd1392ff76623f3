#include "common/warnings.h"

#include "common/limits.h"
#include "common/table.h"
#include "common/tool.h"

#include <map>
#include <set>

namespace sprof::tool {

void warn_of_splits(std::span<const NamePair> renames) {
  std::map<std::string_view, std::string> first_new_names;
  for (const NamePair &pair : renames)
    if (const std::string &first =
            first_new_names.emplace(pair.old_name, pair.new_name).first->second;
        first != pair.new_name)
      warn(pair.old_name + " is renamed to " + first + ", and not also to " + pair.new_name +
           "; sprof-match can divide its samples");
}

void warn_if_saturated(const Merged &merged) {
  if (merged.saturated)
    warn("some counts reached 2^64-1 and stopped there");
}

Result<void> check_reviewed(const std::string &path, const RenameList &list,
                            std::span<const Reader *const> readers, const Program &program,
                            bool whole) {
  std::map<std::string, size_t> profiles_without;
  std::set<std::string> not_in_program;
  for (const Reader *reader : readers) {
    SPROF_TRY(UnknownNames unknown, find_unknown_names(list, *reader, program));
    for (const std::string &name :
         std::set(unknown.not_in_profile.begin(), unknown.not_in_profile.end()))
      if (++profiles_without[name] == readers.size())
        warn(path + ": the profile has no function '" + name + "'; its line is ignored");
    not_in_program.insert(unknown.not_in_program.begin(), unknown.not_in_program.end());
  }
  for (const std::string &name : not_in_program) {
    if (program.sampled) // It may exist, and not have been sampled.
      warn(path + ": the newer profile has no function '" + name +
           "'; the samples go to it anyway");
    else if (whole)
      return failure(path + ": the program has no function '" + name +
                     "'; if it lives elsewhere, give --coverage part");
  }
  return {};
}

std::string describe(const HiddenVersions &hidden, const Traits &traits) {
  return counted(hidden.samples, "sample") + " " + what_sets_versions_apart(traits) + ", in " +
         counted(hidden.functions, "function");
}

void note_hidden_versions(const std::string &path, const Source &source) {
  Result<HiddenVersions> hidden = hidden_versions(source, threads());
  // What compilers see is still there to be had from a file whose other versions are damaged.
  if (!hidden)
    warn(hidden.error().message());
  else if (hidden->functions != 0)
    note(path + ": this is what compilers see, without the hidden versions: " +
         describe(*hidden, source.traits()));
}

} // namespace sprof::tool
