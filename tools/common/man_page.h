#pragma once

#include "common/help.h"

#include <string>
#include <string_view>

namespace sprof::tool {

/// A page for section 1, in the man(7) language. It is dated $SOURCE_DATE_EPOCH, or else today.
std::string man_page(const Help &help, std::string_view version);

} // namespace sprof::tool
