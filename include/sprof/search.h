// Finding the names that a person means, and the names that an MD5 profile has lost.
#pragma once

#include "sprof/export.h"
#include "sprof/files.h"
#include "sprof/limits.h"
#include "sprof/names.h"
#include "sprof/result.h"

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sprof {

/// The name that `query` spells exactly, as a symbol or a GUID. Failing that, every name that it
/// spells demangled: "ns::f(int)", or "ns::f" for all overloads and instantiations. Those come in
/// the order of compare_names(). A static function's `.__uniq.` suffix may be left out, and a
/// suffix that `names` do not keep, such as `.llvm.7`, is cut. A name that is only a GUID is found
/// only by its symbol or number. If `names` belong to a Source, call its prepare() first.
SPROF_EXPORT std::vector<NameId> search_names(const Names &names, std::string_view query);

/// The same for each of `queries`, in about the time that one takes.
SPROF_EXPORT std::vector<std::vector<NameId>>
search_names(const Names &names, std::span<const std::string> queries, unsigned threads = 1);

/// At most `count` names that `query` may be a part or a misspelling of, nearest first.
SPROF_EXPORT std::vector<NameId> suggest_names(const Names &names, std::string_view query,
                                               size_t count);

/// Adds to `names` those in a file: a profile, an ELF file that has its symbols or uncompressed
/// debug information, or a list with a name on each line or at its end, as `nm` prints.
SPROF_EXPORT Result<void> collect_names(const std::filesystem::path &path, NameTable &names,
                                        const Limits &limits = {}, const FileOptions &file = {});

} // namespace sprof
