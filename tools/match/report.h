// What sprof-match says about a match.
#pragma once

#include "common/terminal.h"
#include "sprof/matcher.h"

#include <string>
#include <vector>

namespace sprof::tool {

/// What the profile was compared with.
struct Comparison {
  std::string profile;
  /// Such as "33 modules".
  std::string program;
  Coverage coverage = Coverage::Part;
  /// Sources that did not compile.
  std::vector<Error> failures = {};
};

/// Lists at most `top` rules, renames and losses.
std::string text_report(const Comparison &compared, const Match &found, size_t top,
                        const Palette &palette);
std::string json_report(const Comparison &compared, const Match &found, size_t top);

} // namespace sprof::tool
