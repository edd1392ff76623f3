#pragma once

#include "common/report_flags.h"
#include "sprof/bisect.h"

#include <string>

namespace sprof::tool {

/// As text or as JSON.
std::string bisection_report(const Bisection &found, const ReportFlags &style);

} // namespace sprof::tool
