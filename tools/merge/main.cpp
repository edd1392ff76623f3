// sprof-merge: merges, converts and edits profiles.
#include "common/mapped_inputs.h"
#include "merge/edits.h"
#include "merge/merge_log.h"
#include "sprof/edit.h"
#include "sprof/files.h"
#include "sprof/fleet.h"

#include <algorithm>

namespace sprof::tool {
namespace {

constexpr std::string_view kHelp = R"(Merges, converts and edits sample profiles.

  sprof-merge a.prof b.prof -o app.prof
  sprof-merge --weighted-input 0.9,total.prof new/ -o total.prof --consume
  sprof-merge app.prof --keep-hottest 99 --compress zlib -o small.prof
  sprof-merge app.prof --remove spin_wait --format text

Usage: sprof-merge INPUT... -o OUTPUT [OPTION...]
An input is a profile or a folder of them. Every option of llvm-profdata merge --sample works.

Input:
  --weighted-input W,INPUT  Multiply its counts by W, such as 3, 0.9 or 2/3
  -f, --input-files LIST    Read inputs from a file of [W,]INPUT lines
  --equal-weights           Scale each file up to the longest first, so that all count alike
  --failure-mode MODE       Fail if any input is bad (default), if all are, or only warn
  --consume                 Remove the files that were added to the output, which is an input too
  --seed N                  Fix how the last small counts of a total fade; change it each time
  --shard I/N               Merge only share I of N of the functions, from 0 or from 1
  --dump-input-file-list, --profile-isfs, --fs-discriminator-pass Base|Pass1|Pass2|Pass3|PassLast

Edits, in the order that they apply:
  --names-from FILE         Name MD5 hashes from a profile, an ELF file or a list
  -r, --use-renames FILE    Rename functions by lines of "old new"
  --drop-folded N           Drop groups of N or more equal records, as code folding leaves
  --remove NAME             Take out a function's samples, inlined copies too
  --sample-merge-cold-context, --sample-trim-cold-context
                            Cut cold contexts to --sample-frame-depth-for-cold-context; drop them
  --convert-sample-profile-layout flat|nest [--generate-merged-base-profiles]
  --max-inline-depth N      Move the inlinees below this depth to their functions' own records
  --max-inlinees N          Do that with all but the N hottest inlinees of each call
  --function RE, --no-function RE
                            Keep or drop the functions that match; each may be repeated
  --keep-list LIST          Keep the functions that a file names, one on each line
  --keep-hottest PERCENT    Keep the hottest functions, which hold this share of the samples
  --max-functions N         Keep the N hottest functions
  --drop-indirect-targets   Drop the targets of indirect calls, so that none is promoted
  --max-targets N           Keep the N hottest targets of each call
  --gen-partial-profile     Mark the profile as covering only part of the program
  --prof-sym-list LIST      Add to the list of the program's functions
  --keep-summary            Keep the hot and cold thresholds from before the edits
  --output-size-limit BYTES Drop the coldest functions until the output fits
)";

Result<MergeOptions> merge_options(const MergeFlags &flags) {
  MergeOptions options{.threads = threads(), .seed = given(flags.seed)};
  if (!given(flags.shard))
    return options;
  auto [shard, count] = llvm::StringRef(flags.shard).split('/');
  bool are_numbers =
      !shard.getAsInteger(10, options.shard) && !count.getAsInteger(10, options.shard_count);
  if (!are_numbers || options.shard_count == 0 || options.shard > options.shard_count)
    return usage_error("--shard takes I/N with I at most N, such as 0/4");
  // Share N is share 0, so that counting from 0 and from 1 both cover everything once.
  options.shard %= options.shard_count;
  return options;
}

Result<std::vector<Input>> list_inputs(const MergeFlags &flags) {
  std::vector<Input> inputs;
  for (const std::string &path : flags.inputs)
    inputs.push_back({path});
  // A script that changes only the program's name still has llvm-profdata's subcommand.
  std::error_code unknown;
  bool starts_with_subcommand = !inputs.empty() && inputs.front().path == "merge" &&
                                !std::filesystem::exists("merge", unknown);
  if (starts_with_subcommand)
    inputs.erase(inputs.begin());
  for (const std::string &text : flags.weighted_inputs) {
    SPROF_TRY(Input input, parse_weighted_input(text));
    inputs.push_back(std::move(input));
  }
  for (const std::string &list : flags.input_lists) {
    SPROF_TRY(std::vector<Input> listed, read_input_list(list));
    std::ranges::move(listed, std::back_inserter(inputs));
  }
  if (inputs.empty())
    return usage_error("no input was given");
  return inputs;
}

Result<std::vector<Input>> list_files(std::span<const Input> inputs, const std::string &output) {
  SPROF_TRY(std::vector<Input> files, expand_folders(inputs, output));
  if (files.empty())
    return failure("the input folders hold no files");
  return files;
}

Result<void> print_files(std::span<const Input> inputs, const std::string &output) {
  SPROF_TRY(std::vector<Input> files, list_files(inputs, output));
  std::string text;
  for (const auto &[path, weight] : files) {
    text += std::to_string(weight.numerator);
    if (weight.denominator != 1)
      text += "/" + std::to_string(weight.denominator);
    text += "," + printable(path.native()) + "\n";
  }
  return write_file("-", text);
}

// The output may replace only a running total, which may also be where names come from.
Result<void> protect_inputs(const MergeFlags &flags, std::span<const Input> inputs,
                            const std::string &output) {
  SameFile is_output(output);
  std::vector<std::string> paths(flags.names_from.begin(), flags.names_from.end());
  std::erase_if(paths, [&](const std::string &path) {
    return is_output(path) && std::ranges::any_of(inputs, is_output, &Input::path);
  });
  for (const Input &input : inputs)
    if (input.path.native() == "-")
      paths.push_back(input.path);
  paths.insert(paths.end(), flags.input_lists.begin(), flags.input_lists.end());
  paths.insert(paths.end(), flags.symbol_lists.begin(), flags.symbol_lists.end());
  paths.insert(paths.end(), flags.keep_lists.begin(), flags.keep_lists.end());
  paths.push_back(flags.renames);
  return check_paths(paths, output);
}

Result<FleetOptions> fleet_options(const MergeFlags &flags) {
  FleetOptions options;
  SPROF_TRY(options.merge, merge_options(flags));
  options.read = read_options();
  options.read.file.on_map = watch_only_while_mapped; // merge_files() checks each input.
  options.read.discriminator_pass = flags.discriminator_pass;
  options.read.flow_sensitive = flags.flow_sensitive;
  options.max_symbols = given(flags.max_symbols).value_or(options.max_symbols);
  return options;
}

// With nothing to add up or leave out, a file streams through to the writer.
bool only_converts(const MergeFlags &flags, std::span<const Input> files) {
  return files.size() == 1 && files[0].weight.numerator == files[0].weight.denominator &&
         !given(flags.shard) && !given(flags.max_symbols) && !flags.consume &&
         flags.failure_mode == FailureMode::Any;
}

Result<void> convert(const MergeFlags &flags, const std::string &path, const std::string &output,
                     const ReadOptions &options, Edits &edits) {
  bool in_place = same_file(path, output);
  std::optional<UpdateLock> lock;
  if (in_place) {
    SPROF_TRY(lock, lock_for_update(output));
  }
  SPROF_TRY(Reader reader, open_profile(path, options));
  WriteOptions write =
      in_place ? flags.output.write_options_replacing(reader) : flags.output.write_options();
  // Masking joins inlinees that were weighed apart, so a copy chooses the heaviest versions again.
  std::optional<Profile> copy;
  if (reader.has_versions() && options.discriminator_pass != DiscriminatorPass::PassLast) {
    SPROF_TRY(copy, Profile::copy_of(reader));
  }
  const Source &source = copy ? static_cast<const Source &>(*copy) : reader;
  SPROF_CHECK(edits.apply_and_save(source, output, write, in_place));
  warn_of_skipped(path, reader);
  flags.output.note_if_leaving_gcov(path, reader.format(), write.format);
  return {};
}

Result<void> merge(const MergeFlags &flags, std::vector<Input> files, const std::string &output,
                   FleetOptions options, Edits &edits) {
  MergeLog log(flags, options, /*has_total=*/false);
  if (flags.equal_weights) {
    SPROF_TRY(files, equalize_weights(files, options));
  }
  log.start(files);
  SPROF_TRY(Merged merged, merge_files(files, options));
  SPROF_TRY(WriteOptions write, log.finish(merged));
  return edits.apply_and_save(merged.profile, output, write, /*replaces_input=*/false);
}

Result<void> update(const MergeFlags &flags, std::span<const Input> inputs,
                    const std::string &total, const FleetOptions &fleet, Edits &edits) {
  SPROF_CHECK(require_not_packed(total));
  UpdateOptions options{.fleet = fleet, .consume = flags.consume};
  MergeLog log(flags, options.fleet, /*has_total=*/true);
  options.on_wait = [&] { note_waiting_for(total); };
  options.on_start = [&](std::span<const Input> files) { log.start(files); };
  auto save = [&](const Merged &merged, const std::filesystem::path &path) -> Result<void> {
    SPROF_TRY(WriteOptions write, log.finish(merged));
    write.sync = true;
    return edits.apply_and_save(merged.profile, path, write, /*replaces_input=*/true);
  };
  SPROF_TRY(UpdateReport report, update_total(inputs, total, options, save));
  for (const std::string &warning : report.warnings)
    warn(warning);
  if (!report.replaced) {
    SPROF_CHECK(log.check_some_were_read());
    note("there is nothing to add to " + total);
  } else if (report.created) {
    note(total + " did not exist, so the total starts here");
  }
  return {};
}

Result<void> run(const MergeFlags &flags) {
  if (flags.instrumented)
    return usage_error("--instr: instrumentation profiles are merged by llvm-profdata");
  SPROF_CHECK(refuse_repeats({&flags.renames, &flags.shard}));
  SPROF_TRY(std::vector<Input> inputs, list_inputs(flags));
  std::string output = flags.output.path();
  if (flags.dump_inputs && flags.equal_weights)
    return usage_error(
        "--dump-input-file-list reads no profile, so it cannot show --equal-weights");
  if (flags.dump_inputs)
    return print_files(inputs, output);
  if (output.empty() && flags.output.write_options().format != Format::Text)
    return usage_error("no output was given: add -o FILE, or --format text to print the profile");
  output = output.empty() ? "-" : output;

  SPROF_CHECK(protect_inputs(flags, inputs, output));
  SPROF_TRY(FleetOptions options, fleet_options(flags));
  SPROF_TRY(Edits edits, Edits::plan(flags));

  bool has_total = std::ranges::any_of(inputs, SameFile(output), &Input::path);
  if (has_total && flags.equal_weights)
    return usage_error("--equal-weights would scale each recording up to the running total: merge "
                       "the recordings into another file first");
  if (has_total && !only_converts(flags, inputs))
    return update(flags, inputs, output, options, edits);
  if (flags.consume)
    return usage_error("--consume adds to a running total: name the output as an input too, even "
                       "if it does not exist yet");
  SPROF_TRY(std::vector<Input> files, list_files(inputs, output));
  if (only_converts(flags, files))
    return convert(flags, files[0].path, output, options.read, edits);
  return merge(flags, std::move(files), output, options, edits);
}

} // namespace
} // namespace sprof::tool

int main(int argc, char **argv) {
  using namespace sprof::tool;
  MergeFlags flags;
  return run_tool("sprof-merge", std::string(kHelp) + std::string(kOutputHelp), argc, argv,
                  [&] { return run(flags); });
}
