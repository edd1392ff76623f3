#include "recording/count/sample_counter.h"

#include "recording/address_counts.h"

namespace sprof::recording {
namespace {

/// On 64-bit machines the kernel has the upper half of the addresses.
bool is_upper_half(uint64_t address) { return static_cast<int64_t>(address) < 0; }

const Region *find_in(std::span<const Region> regions, uint64_t address) {
  for (const Region &region : regions)
    if (region.contains(address))
      return &region;
  return nullptr;
}

} // namespace

void SampleCounter::on_build_id(std::string_view path, std::string_view build_id) {
  files_.note_build_id(path, build_id);
}

void SampleCounter::map(Memory &memory, const Region &region) {
  memory.all.map(region);
  auto is_replaced = [&](const Region &old) {
    return old.contains(region.start) || region.contains(old.start);
  };
  if (!files_.may_be_binary(region.file) && std::ranges::none_of(memory.binary, is_replaced))
    return;
  memory.binary.clear();
  for (const Region &mapped : memory.all.regions())
    if (files_.may_be_binary(mapped.file))
      memory.binary.push_back(mapped);
}

void SampleCounter::on_mapping(const Mapping &mapping) {
  if (!mapping.is_executable)
    return;
  Region region{mapping.start, mapping.size, mapping.file_offset, MappedFiles::kKernel};
  if (mapping.process == kKernelProcess)
    return kernel_.map(region);
  has_mappings_ = true;
  region.file = files_.intern(mapping.path, mapping.build_id);

  std::shared_ptr<Memory> &memory = processes_[mapping.process].memory;
  if (memory.use_count() > 1)
    memory = std::make_shared<Memory>(*memory);
  map(*memory, region);
  if (!mapping.is_from_text)
    return;
  const Region *old = any_process_.all.find(region.start);
  do_processes_collide_ |= old != nullptr && old->file != region.file &&
                           (files_.may_be_binary(old->file) || files_.may_be_binary(region.file));
  map(any_process_, region);
}

void SampleCounter::on_fork(const Task &task) {
  if (task.process != task.parent) {
    auto parent = processes_.find(task.parent);
    processes_[task.process] =
        parent != processes_.end() ? Process{parent->second.memory, {}} : Process();
  }
  std::set<ProcessId> &threads = processes_[task.process].threads;
  // The first thread has the id of its process, which may have started before the recording.
  if (threads.empty())
    threads.insert(task.process);
  threads.insert(task.thread);
}

void SampleCounter::on_exec(ProcessId process) { processes_[process] = {}; }

void SampleCounter::on_exit(const Task &task) {
  auto process = processes_.find(task.process);
  if (process == processes_.end())
    return;
  std::set<ProcessId> &threads = process->second.threads;
  bool was_known = threads.erase(task.thread) != 0 || task.thread == task.process;
  if (was_known && threads.empty())
    processes_.erase(process);
}

const SampleCounter::Memory &SampleCounter::memory_of(const Sample &sample) {
  if (!has_mappings_ && any_process_.binary.empty())
    for (Region region : fixed_regions_) {
      region.file = files_.intern(binary_path_);
      map(any_process_, region);
    }
  auto process = processes_.find(sample.process);
  if (process != processes_.end()) {
    // Without the record of its fork, a child lacks what it inherited.
    const Memory &own = *process->second.memory;
    bool is_complete = sample.is_process_certain || !own.binary.empty() ||
                       own.all.find(sample.place.address) != nullptr;
    if (is_complete)
      return own;
  }
  has_used_any_process_ = true;
  return any_process_;
}

std::pair<uint32_t, uint64_t> SampleCounter::locate(const Memory &memory, const StackFrame &frame) {
  if (is_upper_half(frame.address))
    return {MappedFiles::kKernel, kOutside};
  const Region *region = memory.all.find(frame.address);
  if (!frame.file.empty()) {
    // Some versions of perf print addresses in stacks, and others offsets. An offset may happen to
    // lie in a mapping, so one frame that does not settles it for all.
    do_frames_hold_offsets_ |=
        region == nullptr || !frame.file.starts_with(files_.path(region->file));
    if (do_frames_hold_offsets_)
      return {files_.last_mapped_as(frame.file), frame.address};
  }
  if (region != nullptr)
    return {region->file, region->offset_of(frame.address)};
  return {kernel_.find(frame.address) ? MappedFiles::kKernel : MappedFiles::kUnknown, kOutside};
}

void SampleCounter::on_sample(const Sample &sample) {
  const Memory &memory = memory_of(sample);
  auto [file, offset] = locate(memory, sample.place);
  if (files_.may_be_binary(file)) {
    tallies_[{sample.event, file}].places.add({offset});
    count_calls(sample, memory, file, offset);
  }
  tallies_[{sample.event, count_branches(sample, memory).value_or(file)}].samples++;
}

void SampleCounter::count_calls(const Sample &sample, const Memory &memory, uint32_t file,
                                uint64_t offset) {
  if (sample.callers.empty())
    return;
  FileTally &tally = tallies_[{sample.event, file}];
  tally.samples_with_stacks++;
  for (const StackFrame &frame : sample.callers) {
    auto [caller_file, return_offset] = locate(memory, frame);
    if (caller_file != file)
      return_offset = kOutside;
    else if (offset != kOutside)
      tally.calls.add({return_offset, offset});
    offset = return_offset;
  }
}

std::optional<uint32_t> SampleCounter::count_branches(const Sample &sample, const Memory &memory) {
  // Should a process map two files that may be the binary, the newest branch chooses.
  const Region *region = nullptr;
  for (const Branch &branch : sample.branches)
    if ((region = find_in(memory.binary, branch.to)) != nullptr)
      break;
  if (region == nullptr)
    return std::nullopt;

  const Region likely = *region;
  auto offset_of = [&](uint64_t address) {
    if (likely.contains(address)) [[likely]]
      return likely.offset_of(address);
    const Region *other = find_in(memory.binary, address);
    return other != nullptr && other->file == likely.file ? other->offset_of(address) : kOutside;
  };
  FileTally &tally = tallies_[{sample.event, likely.file}];
  tally.samples_with_branches++;
  FileOffset next_source = kOutside;
  for (const Branch &branch : sample.branches) {
    FileOffset from = offset_of(branch.from);
    FileOffset to = offset_of(branch.to);
    if (to != kOutside)
      tally.branches.add({from, to, next_source});
    // A branch that is wholly elsewhere may be an interrupt's, which does not end a range.
    if (from != kOutside || to != kOutside)
      next_source = from;
  }
  return likely.file;
}

} // namespace sprof::recording
