// Scripts that complete a tool's options and their values. Other arguments complete as files.
#pragma once

#include "common/help.h"

#include <string>

namespace sprof::tool {

/// To be sourced. It does not need the bash-completion package.
std::string bash_completion(const Help &help);

/// The file `_TOOL` for a folder of $fpath.
std::string zsh_completion(const Help &help);

} // namespace sprof::tool
