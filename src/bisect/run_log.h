// The outcomes so far. The search is deterministic, so it resumes by starting again and finding
// them here.
#pragma once

#include "sprof/bisect.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <utility>

namespace sprof {

/// Hashes of what a log's outcomes hold for.
struct SearchIdentity {
  uint64_t profiles = 0;
  uint64_t test = 0;
};

class RunLog {
public:
  /// Reads the file, if there is one. With an empty `path` the log is kept only in memory.
  static Result<RunLog> open(const std::filesystem::path &path, SearchIdentity identity);

  /// A trial is known by the hash of its set.
  std::optional<Outcome> find(uint64_t trial) const;
  /// Returns once the disk has it.
  Result<void> add(uint64_t trial, Outcome outcome);
  uint32_t size() const { return static_cast<uint32_t>(outcomes_.size()); }
  void remove_file() const;

private:
  RunLog(std::filesystem::path path, SearchIdentity identity)
      : path_(std::move(path)), identity_(identity) {}

  Result<void> read();

  std::filesystem::path path_;
  SearchIdentity identity_;
  std::map<uint64_t, Outcome> outcomes_;
};

} // namespace sprof
