#pragma once

#include "common/report_flags.h"

#include <cstdint>
#include <string>

namespace sprof::tool {

enum class DiffFormat : uint8_t { Report, Json };

/// sprof-diff's command line.
struct DiffFlags {
  cl::list<std::string> profiles{cl::Positional};
  cl::opt<std::string> renames{"use-renames"};
  cl::alias renames_alias{"r", cl::aliasopt(renames)};
  cl::opt<bool> match{"match"};
  cl::opt<bool> flatten{"flatten"};
  cl::opt<std::string> min_similarity{"min-similarity", cl::init("0")};
  cl::opt<std::string> function{"function"};
  cl::opt<std::string> containing{"containing"};
  cl::opt<DiffFormat> format{"format", cl::init(DiffFormat::Report),
                             cl::values(clEnumValN(DiffFormat::Report, "report", ""),
                                        clEnumValN(DiffFormat::Json, "json", ""))};
  ReportFlags report;
  cl::list<std::string> names_from{"names-from"};
  cl::opt<std::string> output{"output", cl::init("-")};
  cl::alias output_alias{"o", cl::aliasopt(output)};
  /// Accepted for the sake of llvm-profdata's command lines, and ignored.
  cl::opt<bool> sample{"sample"};
};

} // namespace sprof::tool
