#include "diff/select.h"

#include "common/name_options.h"
#include "common/name_printer.h"
#include "sprof/search.h"
#include "sprof/transform.h"

#include <algorithm>
#include <set>
#include <vector>

namespace sprof::tool {
namespace {

// The text may be in the name or the context, mangled or not.
void keep_containing(const std::string &text, Comparison &comparison) {
  NamePrinter spell(comparison.names, /*demangled=*/true);
  std::erase_if(comparison.changes, [&](const FunctionChange &change) {
    return !llvm::StringRef(key_text(comparison.names, change.name, change.callers))
                .contains(text) &&
           !llvm::StringRef(spell.key(change.name, change.callers)).contains(text);
  });
}

void keep_function(const std::string &query, Comparison &comparison) {
  std::vector<NameId> found = search_names(comparison.names, query);
  if (found.empty()) {
    // Scripts give --function a part of a name too.
    keep_containing(query, comparison);
    if (comparison.changes.empty())
      warn("--function: " + no_such_name(comparison.names, query));
    else
      note("--function: no function is named '" + query + "', so it is taken as --containing");
    return;
  }
  std::set<NameId> wanted(found.begin(), found.end());
  auto is_wanted = [&](NameId name) { return wanted.contains(name); };
  std::erase_if(comparison.changes, [&](const FunctionChange &change) {
    return !is_wanted(change.name) && std::ranges::none_of(change.callers, is_wanted, &Frame::name);
  });
}

} // namespace

void select_changes(const DiffFlags &flags, Comparison &comparison) {
  if (!flags.function.empty())
    keep_function(flags.function, comparison);
  if (!flags.containing.empty())
    keep_containing(flags.containing, comparison);
}

} // namespace sprof::tool
