#include "sprof/fleet.h"

#include "sprof/files.h"
#include "sprof/transform.h"
#include "support/parallel.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace sprof {
namespace {

namespace fs = std::filesystem;

std::optional<Weight> parse_weight(llvm::StringRef text) {
  auto [digits, denominator] = text.split('/');
  std::string numerator = digits.str();
  std::string scale = text.contains('/') ? denominator.str() : "1";
  if (size_t point = numerator.find('.'); point != std::string::npos) {
    numerator.erase(point, 1);
    scale.append(numerator.size() - point, '0');
  }
  Weight weight;
  if (llvm::StringRef(numerator).getAsInteger(10, weight.numerator) ||
      llvm::StringRef(scale).getAsInteger(10, weight.denominator) || weight.numerator == 0 ||
      weight.denominator == 0)
    return std::nullopt;
  uint64_t divisor = std::gcd(weight.numerator, weight.denominator);
  return Weight{weight.numerator / divisor, weight.denominator / divisor};
}

Result<std::vector<fs::path>> files_below(const fs::path &folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    // A link to a folder, or to nothing, is listed so that opening it fails: it may hide samples.
    std::error_code unknown;
    if (entry->path().filename().native().starts_with('.'))
      entry.disable_recursion_pending();
    else if (!fs::is_directory(entry->symlink_status(unknown)))
      files.push_back(entry->path());
  }
  if (error)
    return Error{ErrorCode::Io, "cannot list the folder: " + error.message(), folder};
  std::ranges::sort(files);
  return files;
}

bool is_small(const Input &input) {
  constexpr uintmax_t kSmallBytes = 2 << 20;
  std::error_code unknown;
  return fs::file_size(input.path, unknown) <= kSmallBytes;
}

Result<Reader> open_input(const Input &input, const FleetOptions &options) {
  SPROF_TRY(Reader reader, Reader::open(input.path, options.read));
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

Result<Input> parse_weighted_input(std::string_view text) {
  auto [weight_text, path] = llvm::StringRef(text).split(',');
  std::optional<Weight> weight = parse_weight(weight_text.trim());
  if (!weight || path.trim().empty())
    return Error{ErrorCode::InvalidArgument,
                 "expected WEIGHT,FILE with a weight above 0 such as 3, 0.9 or 2/3, but found '" +
                     std::string(text) + "'"};
  return Input{path.trim().str(), *weight};
}

Result<std::vector<Input>> read_input_list(const fs::path &path) {
  SPROF_TRY(std::vector<ListLine> lines, read_list(path));
  std::vector<Input> inputs;
  for (const ListLine &line : lines) {
    // A comma that follows anything but a number belongs to the path.
    size_t comma = line.text.find_first_not_of("0123456789./+- \t");
    if (comma == std::string::npos || line.text[comma] != ',') {
      inputs.push_back({line.text});
      continue;
    }
    Result<Input> input = parse_weighted_input(line.text);
    if (!input)
      return Error{.code = ErrorCode::Malformed,
                   .what = input.error().what,
                   .file = path,
                   .line = line.number};
    inputs.push_back(*std::move(input));
  }
  return inputs;
}

Result<std::vector<Input>> expand_folders(std::span<const Input> inputs, const fs::path &output) {
  auto is_output = [&](const Input &input) { return same_file(input.path, output); };
  std::vector<Input> expanded;
  for (const Input &input : inputs) {
    std::error_code unknown;
    if (input.path == "-" || !fs::is_directory(input.path, unknown)) {
      expanded.push_back(input);
      continue;
    }
    SPROF_TRY(std::vector<fs::path> files, files_below(input.path));
    for (fs::path &file : files) {
      if (!same_file(file, output))
        expanded.push_back({std::move(file), input.weight});
      else if (std::ranges::none_of(inputs, is_output))
        return Error{ErrorCode::InvalidArgument,
                     "the output is in the input folder; name it as an input too to add to it, or "
                     "delete it to start again",
                     file};
    }
  }
  return expanded;
}

Result<Merged> merge_files(std::span<const Input> inputs, const FleetOptions &options) {
  // Threads share a large file, but take small ones whole.
  bool side_by_side = std::ranges::all_of(inputs, is_small);
  // More open files would make memory grow with the number of inputs.
  constexpr unsigned kMostOpen = 8;
  unsigned threads = side_by_side ? std::min(options.merge.threads, kMostOpen) : 1;
  FleetOptions each = options;
  if (side_by_side)
    each.merge.threads = each.read.threads = 1;
  Merger merger(each.merge);

  std::vector<std::optional<Result<Reader>>> open(worker_count(inputs.size(), threads));
  auto add = [&](size_t index, unsigned worker) -> Result<void> {
    const Result<Reader> &reader = open[worker].emplace(open_input(inputs[index], each));
    if (!reader)
      return options.on_invalid ? Result<void>() : reader.error();
    Result<void> added = add_input(merger, *reader, inputs[index].weight, options.max_symbols);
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
