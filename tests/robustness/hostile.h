// Files that are small yet costly, and checks that reading them stays within the caps.
#pragma once

#include "core/files.h"

#include <string>
#include <string_view>

namespace sprof::test {

std::string repeat(std::string_view part, size_t times);

/// The name table of one name, "f".
RawSection one_name();
/// A file with that table and these records.
std::string with_records(const std::string &records, const std::string &offsets = uleb({1, 0, 0}));
/// A section that holds `raw` compressed.
RawSection deflated(uint64_t type, const std::string &raw, uint64_t flags = 0);

/// Checks that reading fails for this cause, and that nothing else that is tried passes the caps.
void check_refused(const std::string &bytes, std::string_view cause,
                   const ReadOptions &options = {});
/// Checks that what a compiler and the tools do with the file ends within the caps.
void check_survived(const std::string &bytes);

} // namespace sprof::test
