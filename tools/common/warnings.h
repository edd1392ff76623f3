// Warnings about samples that an operation leaves out.
#pragma once

#include "sprof/matcher.h"
#include "sprof/transform.h"
#include "sprof/versions.h"

#include <span>
#include <string>

namespace sprof::tool {

/// Warns of each old name that has several new ones, of which rename() uses only the first.
void warn_of_splits(std::span<const NamePair> renames);

/// The matcher trusts a reviewed pair, so a typo in one would move samples to nowhere. A new name
/// that a `whole` program lacks is an error, and other names that lead nowhere get a warning.
Result<void> check_reviewed(const std::string &path, const RenameList &list,
                            std::span<const Reader *const> readers, const Program &program,
                            bool whole);

void warn_if_saturated(const Merged &merged);

/// Such as "1,200 samples with another checksum, in 3 functions".
std::string describe(const HiddenVersions &hidden, const Traits &traits);

/// For a view of only the heaviest versions: notes what else `source` holds, if anything.
void note_hidden_versions(const std::string &path, const Source &source);

} // namespace sprof::tool
