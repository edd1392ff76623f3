// Merging many files, with few of them open at once.
#include "sprof/fleet.h"

#include "sprof/transform.h"
#include "support/parallel.h"

#include <algorithm>
#include <limits>
#include <utility>

namespace sprof {
namespace {

// A file up to this size has too few functions to be worth sharing among threads.
constexpr uintmax_t kSmallFileBytes = 2 << 20;
// With more small files open at once, memory would grow with the number of inputs.
constexpr unsigned kMaxOpenFiles = 8;
// A file up to this size is copied, which takes far fewer system calls than mapping it.
constexpr uintmax_t kCopiedFileBytes = 32 << 10;
// Threads report in the order of the inputs, and waiting for a turn takes longer than adding a
// tiny file. So a thread takes consecutive files, up to this many and to kCopiedFileBytes in all.
constexpr size_t kMaxFilesPerBatch = 16;

// Each is the largest number for anything but a regular file.
std::vector<uintmax_t> sizes_of(std::span<const Input> inputs, unsigned threads) {
  std::vector<uintmax_t> sizes(inputs.size());
  auto measure = [&](size_t begin, size_t end, unsigned) {
    std::error_code unknown;
    for (size_t index = begin; index < end; index++)
      sizes[index] = std::filesystem::file_size(inputs[index].path, unknown);
    return Result<void>();
  };
  // No task can fail.
  (void)parallel_ranges(inputs.size(), kMaxFilesPerBatch, threads, measure);
  return sizes;
}

// Where each batch of the inputs from `first` on starts, and then where the last one ends.
std::vector<size_t> batch_bounds(std::span<const uintmax_t> sizes, size_t first) {
  std::vector<size_t> bounds;
  uintmax_t room = 0;
  for (size_t index = first; index < sizes.size(); index++) {
    if (bounds.empty() || sizes[index] >= room || index - bounds.back() == kMaxFilesPerBatch) {
      bounds.push_back(index);
      room = kCopiedFileBytes;
    }
    room -= std::min(room, sizes[index]);
  }
  bounds.push_back(sizes.size());
  return bounds;
}

Result<Reader> open_input(const Input &input, uintmax_t size, const FleetOptions &options) {
  ReadOptions read = options.read;
  read.file.copy |= size <= kCopiedFileBytes;
  SPROF_TRY(Reader reader, Reader::open(input.path, read));
  // The merger cannot take back the first half of a file whose second half is damaged.
  if (options.on_invalid)
    SPROF_CHECK(reader.check(options.merge.threads));
  return reader;
}

Result<void> add_source(Merger &merger, const Reader &reader, Weight weight, uint64_t max_symbols) {
  if (max_symbols == std::numeric_limits<uint64_t>::max())
    return merger.add(reader, weight);
  SPROF_TRY(std::vector<Name> symbols, reader.symbols());
  symbols.resize(std::min<uint64_t>(symbols.size(), max_symbols));
  return merger.add(*with_symbols(reader, std::move(symbols)), weight);
}

Result<void> add_input(Merger &merger, const Reader &reader, const Input &input,
                       uint64_t max_symbols) {
  Result<void> added = add_source(merger, reader, input.weight, max_symbols);
  SPROF_CHECK(reader.check_unchanged());
  if (added)
    return {};
  Error error = added.error();
  error.file = input.path;
  return error;
}

/// Consecutive inputs that one thread has added, until they are reported.
struct Batch {
  /// An error stands for an input that is left out.
  std::vector<Result<Reader>> readers;
  /// Why the input after those ends the merge, if it does.
  Result<void> outcome;
};

} // namespace

Result<Merged> merge_files(std::span<const Input> inputs, const FleetOptions &options) {
  std::vector<uintmax_t> sizes = sizes_of(inputs, options.merge.threads);
  // Threads share a large file, but take small ones whole.
  bool one_file_per_thread =
      std::ranges::all_of(sizes, [](uintmax_t size) { return size <= kSmallFileBytes; });
  unsigned threads = one_file_per_thread ? std::min(options.merge.threads, kMaxOpenFiles) : 1;
  FleetOptions per_file = options;
  if (one_file_per_thread)
    per_file.merge.threads = per_file.read.threads = 1;
  Merger merger(per_file.merge);

  std::vector<PerWorker<Batch>> batches(worker_count(inputs.size(), threads));
  auto add = [&](size_t begin, size_t end, Batch &batch) {
    for (size_t index = begin; index < end && batch.outcome; index++) {
      Result<Reader> reader = open_input(inputs[index], sizes[index], per_file);
      if (reader)
        batch.outcome = add_input(merger, *reader, inputs[index], options.max_symbols);
      else if (!options.on_invalid)
        batch.outcome = reader.error();
      if (batch.outcome)
        batch.readers.push_back(std::move(reader));
    }
  };
  bool kind_known = false;
  auto report = [&](size_t index, Batch &batch) {
    for (const Result<Reader> &reader : batch.readers) {
      kind_known |= reader && reader->function_count() > 0;
      if (!reader)
        options.on_invalid(reader.error());
      else if (options.on_added)
        options.on_added(inputs[index], *reader);
      index++;
    }
    batch.readers.clear();
    return batch.outcome;
  };

  // The first input with functions sets the kind, so that the same one is refused at any speed.
  size_t first = 0;
  for (; first < inputs.size() && !kind_known; first++) {
    add(first, first + 1, batches[0]);
    SPROF_CHECK(report(first, batches[0]));
  }
  std::vector<size_t> bounds = batch_bounds(sizes, first);
  SPROF_CHECK(parallel_ordered(
      bounds.size() - 1, threads,
      [&](size_t index, unsigned worker) {
        add(bounds[index], bounds[index + 1], batches[worker]);
        return Result<void>();
      },
      [&](size_t index, unsigned worker) { return report(bounds[index], batches[worker]); }));
  return std::move(merger).finish();
}

} // namespace sprof
