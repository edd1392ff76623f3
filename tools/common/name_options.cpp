#include "common/name_options.h"

#include "common/name_printer.h"
#include "common/profile_io.h"
#include "sprof/search.h"

namespace sprof::tool {
namespace {

bool has_only_guids(const Names &names) {
  for (uint32_t id = 0; id < names.size(); id++)
    if (names[NameId{id}].has_text())
      return false;
  return names.size() > 0;
}

} // namespace

Result<NameTable> read_known_names(const cl::list<std::string> &paths) {
  NameTable names;
  ReadOptions options = read_options();
  for (const std::string &path : paths)
    SPROF_CHECK(collect_names(path, names, options.limits, options.file));
  if (!paths.empty() && names.size() == 0)
    warn("--names-from found no names");
  return names;
}

std::string no_such_name(const Names &names, const std::string &query) {
  std::string message = "the profile has no function '" + query + "'";
  if (has_only_guids(names))
    return message + "; a name that is an MD5 hash needs its whole symbol, or --names-from";
  constexpr size_t kMaxSuggestions = 3;
  NamePrinter spell(names, /*demangled=*/true);
  std::vector<NameId> near = suggest_names(names, query, kMaxSuggestions);
  for (NameId id : near)
    message += (id == near.front() ? "; did you mean '" : " or '") + spell(id) + "'";
  return near.empty() ? message : message + "?";
}

} // namespace sprof::tool
