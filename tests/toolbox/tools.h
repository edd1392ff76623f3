// Running sprof's tools, and llvm-profdata beside them.
#pragma once

#include "support/testing.h"
#include "support/words.h"

#include <string>
#include <vector>

namespace sprof::test {

/// A file below tests/data.
inline std::string data(const std::string &relative) {
  return source_path("tests/data/" + relative);
}

/// `text` without the lines that start, after their indent, with `prefix`.
std::string without_lines(std::string_view text, std::string_view prefix);

/// What `sprof-merge --text` prints, without comments.
std::string merged_text(const Words &arguments);
/// What `llvm-profdata merge --sample --text` prints.
std::string llvm_text(const Words &arguments);
/// What `sprof-dump --format text` prints, without comments.
std::string dumped_text(const std::string &path, const Words &arguments = {});

/// Runs a shell script in `folder`, with the tools on its PATH.
Run run_script(const std::string &script, const std::filesystem::path &folder);

Traits traits_of(const std::string &path);

} // namespace sprof::test
