// Merging many files, with few of them open at once.
#include "sprof/fleet.h"

#include "sprof/transform.h"
#include "support/parallel.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

namespace sprof {
namespace {

// A file up to this size has too few functions to be worth sharing among threads.
constexpr uintmax_t kSmallFileBytes = 2 << 20;
// With more small files open at once, memory would grow with the number of inputs.
constexpr unsigned kMaxOpenFiles = 8;
// A file up to this size is copied, which takes far fewer system calls than mapping it.
constexpr uintmax_t kCopiedFileBytes = 32 << 10;

// The largest number for anything but a regular file.
uintmax_t size_of(const Input &input) {
  std::error_code unknown;
  return std::filesystem::file_size(input.path, unknown);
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

Result<void> add_input(Merger &merger, const Reader &reader, Weight weight, uint64_t max_symbols) {
  if (max_symbols == std::numeric_limits<uint64_t>::max())
    return merger.add(reader, weight);
  SPROF_TRY(std::vector<Name> symbols, reader.symbols());
  symbols.resize(std::min<uint64_t>(symbols.size(), max_symbols));
  return merger.add(*with_symbols(reader, std::move(symbols)), weight);
}

} // namespace

Result<Merged> merge_files(std::span<const Input> inputs, const FleetOptions &options) {
  std::vector<uintmax_t> sizes(inputs.size());
  std::ranges::transform(inputs, sizes.begin(), size_of);
  // Threads share a large file, but take small ones whole.
  bool one_file_per_thread =
      std::ranges::all_of(sizes, [](uintmax_t size) { return size <= kSmallFileBytes; });
  unsigned threads = one_file_per_thread ? std::min(options.merge.threads, kMaxOpenFiles) : 1;
  FleetOptions per_file = options;
  if (one_file_per_thread)
    per_file.merge.threads = per_file.read.threads = 1;
  Merger merger(per_file.merge);

  // Each worker's input, from add() until report().
  std::vector<std::optional<Result<Reader>>> open(worker_count(inputs.size(), threads));
  auto add = [&](size_t index, unsigned worker) -> Result<void> {
    const Result<Reader> &reader =
        open[worker].emplace(open_input(inputs[index], sizes[index], per_file));
    if (!reader)
      return options.on_invalid ? Result<void>() : reader.error();
    Result<void> added = add_input(merger, *reader, inputs[index].weight, options.max_symbols);
    SPROF_CHECK(reader->check_unchanged());
    if (added)
      return {};
    Error error = added.error();
    error.file = inputs[index].path;
    return error;
  };
  bool kind_known = false;
  auto report = [&](size_t index, unsigned worker) {
    Result<Reader> reader = *std::exchange(open[worker], std::nullopt);
    kind_known |= reader && reader->function_count() > 0;
    if (!reader)
      options.on_invalid(reader.error());
    else if (options.on_added)
      options.on_added(inputs[index], *reader);
    return Result<void>();
  };

  // The first input with functions sets the kind, so that the same one is refused at any speed.
  size_t first = 0;
  for (; first < inputs.size() && !kind_known; first++) {
    SPROF_CHECK(add(first, 0));
    SPROF_CHECK(report(first, 0));
  }
  SPROF_CHECK(parallel_ordered(
      inputs.size() - first, threads,
      [&](size_t index, unsigned worker) { return add(first + index, worker); },
      [&](size_t index, unsigned worker) { return report(first + index, worker); }));
  return std::move(merger).finish();
}

} // namespace sprof
