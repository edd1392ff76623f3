// Follows the processes of one recording, and counts its samples by offset in the binary. Which
// event to use and which files are the binary is known only at the end, so all are counted apart.
#pragma once

#include "recording/count/address_space.h"
#include "recording/count/count_table.h"
#include "recording/count/mapped_files.h"
#include "recording/perf/records.h"

#include <map>
#include <memory>
#include <set>
#include <unordered_map>

namespace sprof::recording {

/// The samples of one event that touch one file. Only `samples` is kept for a file that cannot be
/// the binary.
struct FileTally {
  uint64_t samples = 0;
  uint64_t samples_with_branches = 0;
  uint64_t samples_with_stacks = 0;
  CountTable<1> places;
  /// A return address, and where the callee stood.
  CountTable<2> calls;
  /// A branch's source and target, and the source of the next. One lookup so serves both a branch
  /// and the range that follows it.
  CountTable<3> branches;
};

class SampleCounter final : public RecordSink {
public:
  using EventAndFile = std::pair<uint32_t, uint32_t>;

  /// `fixed_regions` are the binary's, if it is always loaded at the same address. They serve a
  /// recording that has no mappings.
  SampleCounter(MappedFiles &files, std::string binary_path, std::span<const Region> fixed_regions)
      : files_(files), binary_path_(std::move(binary_path)), fixed_regions_(fixed_regions) {}

  void on_build_id(std::string_view path, std::string_view build_id) override;
  void on_mapping(const Mapping &mapping) override;
  void on_fork(const Task &task) override;
  void on_exec(ProcessId process) override;
  void on_exit(const Task &task) override;
  void on_sample(const Sample &sample) override;

  const std::map<EventAndFile, FileTally> &tallies() const { return tallies_; }
  bool has_mappings() const { return has_mappings_; }
  /// Whether samples were placed without knowing their process, although it made a difference.
  bool has_guessed_processes() const { return has_used_any_process_ && do_processes_collide_; }

private:
  /// A child shares its parent's until one of them maps something.
  struct Memory {
    AddressSpace all;
    std::vector<Region> binary; ///< Those of `all` that may be the binary.
  };
  struct Process {
    std::shared_ptr<Memory> memory = std::make_shared<Memory>();
    std::set<ProcessId> threads;
  };

  void map(Memory &memory, const Region &region);
  const Memory &memory_of(const Sample &sample);
  /// The file and the offset in it.
  std::pair<uint32_t, uint64_t> locate(const Memory &memory, const StackFrame &frame);
  /// Returns the file that they were counted in, if any.
  std::optional<uint32_t> count_branches(const Sample &sample, const Memory &memory);
  void count_calls(const Sample &sample, const Memory &memory, uint32_t file, uint64_t offset);

  MappedFiles &files_;
  std::string binary_path_;
  std::span<const Region> fixed_regions_;
  std::unordered_map<ProcessId, Process> processes_;
  AddressSpace kernel_;
  /// The latest mapping at each address, whoever made it. Only text needs it.
  Memory any_process_;
  std::map<EventAndFile, FileTally> tallies_;
  bool has_mappings_ = false;
  bool has_used_any_process_ = false;
  bool do_processes_collide_ = false;
  bool do_frames_hold_offsets_ = false;
};

} // namespace sprof::recording
