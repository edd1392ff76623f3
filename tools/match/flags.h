#pragma once

#include "common/profile_io.h"
#include "common/report_flags.h"
#include "sprof/program.h"

#include <string>

namespace sprof::tool {

/// sprof-match's command line.
struct MatchFlags {
  cl::list<std::string> paths{cl::Positional};
  cl::list<std::string> more_old{"old"};
  cl::opt<std::string> also{"also"};
  cl::opt<std::string> also_output{"also-output"};
  cl::list<std::string> builds{"p"};
  cl::opt<std::string> configuration{"config"};
  cl::opt<std::string> cache{"cache"};
  cl::opt<bool> no_cache{"no-cache"};
  cl::list<std::string> old_code{"from"};
  cl::opt<Coverage> coverage{"coverage", cl::values(clEnumValN(Coverage::Whole, "whole", ""),
                                                    clEnumValN(Coverage::Part, "part", ""))};
  cl::opt<std::string> renames{"renames"};
  cl::opt<std::string> use_renames{"use-renames"};
  cl::alias use_renames_alias{"r", cl::aliasopt(use_renames)};
  cl::opt<std::string> report{"report"};
  ReportFlags style;
  cl::list<std::string> explain{"explain"};
  cl::opt<std::string> max_stale{"max-stale", cl::init("100")};
  cl::opt<bool> slice{"slice"};
  cl::opt<std::string> slices{"slices"};
  cl::opt<bool> no_repair{"no-repair"};
  cl::opt<bool> no_load_candidates{"no-load-candidates"};
  OutputFlags output;

  bool makes_slices() const { return slice || given(slices); }
};

} // namespace sprof::tool
