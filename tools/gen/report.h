#pragma once

#include "common/terminal.h"
#include "sprof/generate.h"

#include <string>

namespace sprof::tool {

/// How many samples were used and where the rest fell, with at most `rows` other files.
std::string text_report(const GeneratedProfile &generated, Format format, size_t rows,
                        const Palette &palette);
std::string json_report(const GeneratedProfile &generated, Format format, size_t rows);

} // namespace sprof::tool
