#include "recording/count/count_addresses.h"

#include "recording/count/choose_event.h"
#include "recording/count/sample_counter.h"
#include "recording/perf/read_recording.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <map>
#include <tuple>

namespace sprof::recording {
namespace {

namespace fs = std::filesystem;

/// Sorts `items` by `key`, and adds up the `count` of those whose keys are equal.
template <class Item, class Key>
void sum_equal(std::vector<Item> &items, uint64_t Item::*count, Key key) {
  std::ranges::sort(items, {}, key);
  std::vector<Item> sums;
  for (Item &item : items) {
    if (!sums.empty() && std::invoke(key, sums.back()) == std::invoke(key, item))
      sums.back().*count += item.*count;
    else
      sums.push_back(std::move(item));
  }
  items = std::move(sums);
}

void sum_equal(AddressCounts &counts) {
  for (std::vector<PairCount> *pairs : {&counts.ranges, &counts.branches, &counts.calls})
    sum_equal(*pairs, &PairCount::count,
              [](const PairCount &p) { return std::pair(p.from, p.to); });
  sum_equal(counts.samples, &SampleCount::samples, &SampleCount::offset);
  std::vector<OtherSamples> &elsewhere = counts.report.elsewhere;
  sum_equal(elsewhere, &OtherSamples::samples, &OtherSamples::file);
  std::ranges::sort(elsewhere, [](const OtherSamples &a, const OtherSamples &b) {
    return std::tie(b.samples, a.file) < std::tie(a.samples, b.file);
  });
}

void add_branches(const FileTally &tally, AddressCounts &counts) {
  counts.report.samples_with_branches += tally.samples_with_branches;
  for (const auto &[key, count] : tally.branches.entries()) {
    auto [from, to, next_source] = key;
    counts.branches.push_back({from, to, count});
    if (next_source != kOutside)
      counts.ranges.push_back({to, next_source, count});
  }
}

void add_places(const FileTally &tally, AddressCounts &counts) {
  counts.report.samples_with_stacks += tally.samples_with_stacks;
  for (const auto &[key, count] : tally.places.entries())
    counts.samples.push_back({key[0], count});
  for (const auto &[key, count] : tally.calls.entries())
    counts.calls.push_back({key[0], key[1], count});
}

void add_name(std::vector<std::string> &names, const std::string &name) {
  if (!name.empty() && !llvm::is_contained(names, name))
    names.push_back(name);
}

/// One recording that has been read.
struct Recording {
  const RecordingFacts &facts;
  const MappedFiles &files;
  const SampleCounter &counter;
};

/// Returns how many of its samples are in the binary.
Result<uint64_t> add_recording(const Recording &recording, const std::string &wanted_event,
                               AddressCounts &counts, std::vector<std::string> &warnings) {
  SPROF_TRY(std::vector<uint32_t> binary_files, recording.files.find_binary(warnings));
  std::vector<EventSamples> events;
  events.reserve(recording.facts.events.size());
  for (const std::string &name : recording.facts.events)
    events.push_back({name});
  for (const auto &[key, tally] : recording.counter.tallies())
    if (llvm::is_contained(binary_files, key.second)) {
      events[key.first].samples += tally.samples;
      events[key.first].has_branches |= tally.samples_with_branches != 0;
    }
  SPROF_TRY(std::vector<uint32_t> chosen, choose_event(events, wanted_event, warnings));

  RecordingReport &report = counts.report;
  uint64_t samples_in_binary = 0;
  for (const auto &[key, tally] : recording.counter.tallies()) {
    auto [event, file] = key;
    bool is_chosen = llvm::is_contained(chosen, event);
    add_name(is_chosen ? report.events : report.unused_events, events[event].name);
    if (!is_chosen || tally.samples == 0)
      continue;
    report.samples += tally.samples;
    if (!llvm::is_contained(binary_files, file)) {
      report.elsewhere.push_back({recording.files.path(file), tally.samples});
      continue;
    }
    samples_in_binary += tally.samples;
    events[event].has_branches ? add_branches(tally, counts) : add_places(tally, counts);
  }
  report.samples_in_binary += samples_in_binary;
  report.lost_samples += recording.facts.lost_samples;
  sum_equal(counts);
  return samples_in_binary;
}

/// Why a recording has no sample in the binary, and what to do about it.
std::string explain_absence(const Recording &recording, const BinaryIdentity &binary) {
  const auto &tallies = recording.counter.tallies();
  if (tallies.empty())
    return "it has no samples; record for longer, with `perf record -e cpu-clock:u`";
  std::string start = "no sample is in " + binary.path.string();
  if (recording.facts.is_text && !recording.counter.has_mappings())
    return start + ", since the text does not say where that was loaded; add --show-mmap-events "
                   "to `perf script`";
  uint32_t busiest = std::ranges::max_element(tallies, {}, [](const auto &entry) {
                       return entry.second.samples;
                     })->first.second;
  if (recording.facts.is_text && busiest == MappedFiles::kUnknown)
    return start + ", and most are in no mapping; if they have call stacks, add `-F +dso` or -G to "
                   "`perf script`";
  return start + "; most are in " + recording.files.path(busiest) +
         "; name the program or library that ran, under the name that it had, or record for longer";
}

bool is_newer(const fs::path &binary, const fs::path &recording) {
  std::error_code unknown;
  return fs::is_regular_file(recording, unknown) &&
         fs::last_write_time(binary, unknown) > fs::last_write_time(recording, unknown);
}

/// 0 if any is a pipe.
uint64_t total_bytes(std::span<const fs::path> recordings) {
  uint64_t total = 0;
  for (const fs::path &path : recordings) {
    std::error_code error;
    total += fs::file_size(path, error);
    if (error)
      return 0;
  }
  return total;
}

/// Two paths may lead to one file, through a link.
Result<void> refuse_repeats(std::span<const fs::path> recordings) {
  std::map<llvm::sys::fs::UniqueID, const fs::path *> seen;
  for (const fs::path &path : recordings) {
    llvm::sys::fs::UniqueID id;
    // Opening the file says what is wrong with it.
    if (llvm::sys::fs::getUniqueID(path == "-" ? "/dev/stdin" : path.native(), id))
      continue;
    if (auto [first, is_new] = seen.emplace(id, &path); !is_new) {
      std::string earlier = *first->second == path ? "" : ", first as " + first->second->string();
      return Error{ErrorCode::InvalidArgument,
                   "this recording is given twice" + earlier + ", and would count twice",
                   path.string()};
    }
  }
  return {};
}

} // namespace

Result<AddressCounts> count_addresses(const BinaryIdentity &binary,
                                      std::span<const fs::path> recordings,
                                      const GenerateOptions &options) {
  SPROF_CHECK(refuse_repeats(recordings));
  AddressCounts counts;
  Error absence{ErrorCode::InvalidArgument, "no recording was given"};
  auto on_read = [&, done = uint64_t{0}, total = total_bytes(recordings)](uint64_t bytes) mutable {
    if (options.on_progress)
      options.on_progress(done += bytes, total);
  };
  for (const fs::path &path : recordings) {
    if (std::error_code ignored; fs::is_regular_file(path / "data", ignored))
      return Error{ErrorCode::Unsupported, kDirectoryAdvice, path.string()};
    SPROF_TRY(InputStream input, InputStream::open(path, std::ref(on_read)));
    MappedFiles files(binary.path, binary.build_id);
    SampleCounter counter(files, binary.path.string(), binary.fixed_regions);
    SPROF_TRY(RecordingFacts facts, read_recording(input, counter));

    Recording recording{facts, files, counter};
    std::vector<std::string> warnings = facts.warnings;
    Result<uint64_t> samples = add_recording(recording, options.event, counts, warnings);
    if (!samples)
      return Error{samples.error().code, samples.error().what, input.name()};
    if (*samples == 0) {
      absence = {ErrorCode::Incompatible, explain_absence(recording, binary), input.name()};
      warnings.push_back(absence.what);
      for (const std::string &likely_cause : facts.warnings)
        absence.what += "; also, " + likely_cause;
    }
    if (!files.confirms_build() && is_newer(binary.path, path))
      warnings.emplace_back(
          "the binary was written after this recording, which has no build id to check it by. If "
          "it was built again, the counts are wrong; `perf record --buildid-mmap` records the id");
    if (counter.has_guessed_processes())
      warnings.emplace_back(
          "another file was mapped at the binary's address, and the text does not "
          "say whose each sample is; add `-F +pid --show-task-events` to `perf "
          "script`, or give sprof the perf.data");
    for (const std::string &warning : warnings)
      counts.report.warnings.push_back(input.name() + ": " + warning);
  }
  if (counts.report.samples_in_binary == 0)
    return absence;
  return counts;
}

} // namespace sprof::recording
