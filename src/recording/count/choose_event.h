// Which of a recording's events says most about how often code ran.
#pragma once

#include "sprof/result.h"

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace sprof::recording {

/// An event's samples in the binary.
struct EventSamples {
  std::string name;
  uint64_t samples = 0;
  bool has_branches = false;
};

/// Positions in `events`: of the one named `wanted` or, if that is empty, of the best. There are
/// several where perf has opened one event for each kind of core.
Result<std::vector<uint32_t>> choose_event(std::span<const EventSamples> events,
                                           const std::string &wanted,
                                           std::vector<std::string> &warnings);

} // namespace sprof::recording
