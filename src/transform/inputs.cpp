// Naming the inputs of a merge: weights, list files and folders.
#include "sprof/fleet.h"

#include "sprof/files.h"
#include "support/io/folder.h"
#include "support/io/paths.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace sprof {
namespace {

namespace fs = std::filesystem;

// "0.9" is read as 09/10, so that a decimal weight is exact.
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
  SameFile is_output(output);
  std::vector<Input> expanded;
  for (const Input &input : inputs) {
    std::error_code unknown;
    if (input.path.native() == "-" || !fs::is_directory(input.path, unknown)) {
      expanded.push_back(input);
      continue;
    }
    // A link to a folder, or to nothing, is listed so that opening it fails: it may hide samples.
    SPROF_TRY(std::vector<fs::path> files, files_below(input.path, HiddenFiles::Skip));
    for (fs::path &file : files) {
      if (!is_output(file))
        expanded.push_back({std::move(file), input.weight});
      else if (std::ranges::none_of(inputs, is_output, &Input::path))
        return Error{ErrorCode::InvalidArgument,
                     "the output is in the input folder; name it as an input too to add to it, or "
                     "delete it to start again",
                     file};
    }
  }
  return expanded;
}

} // namespace sprof
