#include "common/profile_io.h"

#include "common/limits.h"
#include "common/mapped_inputs.h"
#include "common/unpack.h"
#include "support/io/input_file.h"
#include "support/io/packing.h"

#include <unistd.h>

#include <algorithm>

namespace sprof::tool {
namespace {

// Each GCC reads one version of gcov, so a file that keeps its format must keep that too.
Result<void> require_writable_gcov_version(const std::string &path) {
  SPROF_TRY(Reader old, Reader::open(path, {.limits = limits().profile}));
  if (old.traits().gcov_version != 0)
    return {};
  return Error{ErrorCode::Unsupported,
               "this file has version *704 of gcov, which sprof does not write; give --format gcov "
               "to rewrite it for GCC, or write to another file",
               path};
}

} // namespace

OutputFlags::OutputFlags(bool binary_is_format)
    : format_("format", cl::ZeroOrMore, cl::init(Format::ExtBinary),
              cl::values(clEnumValN(Format::ExtBinary, "extbinary", ""),
                         clEnumValN(Format::Text, "text", ""),
                         clEnumValN(Format::Binary, "binary", ""),
                         clEnumValN(Format::Gcov, "gcov", ""))),
      format_flag_(cl::ZeroOrMore, cl::values(clEnumValN(Format::ExtBinary, "extbinary", ""),
                                              clEnumValN(Format::Text, "text", ""),
                                              clEnumValN(Format::Gcov, "gcc", ""))),
      compression_("compress", cl::ZeroOrMore,
                   cl::values(clEnumValN(Compression::None, "none", ""),
                              clEnumValN(Compression::Zlib, "zlib", ""),
                              clEnumValN(Compression::Zstd, "zstd", ""))) {
  if (binary_is_format)
    cl::values(clEnumValN(Format::Binary, "binary", "")).apply(format_flag_);
}

WriteOptions OutputFlags::write_options() const {
  WriteOptions options;
  options.format = format_flag_.getPosition() > format_.getPosition() ? format_flag_ : format_;
  options.compression = given(compression_);
  if (!options.compression && given(compress_all_))
    options.compression = compress_all_ ? Compression::Zlib : Compression::None;
  options.md5_names = given(md5_names_);
  options.split_layout = given(split_layout_);
  options.gcov_version = given(gcov_version_);
  if (options.gcov_version && !given(format_) && !given(format_flag_))
    options.format = Format::Gcov;
  options.index = !no_index_;
  options.descriptions = !strip_description_;
  options.symbol_list = !drop_symbols_;
  options.max_function_text_bytes = limits().max_function_text_bytes;
  options.threads = threads();
  options.limits = limits().profile;
  return options;
}

WriteOptions OutputFlags::write_options_replacing(const Reader &old) const {
  WriteOptions options = write_options();
  options.sync = true; // It cannot be made again.
  bool needs_extended = options.compression.value_or(Compression::None) != Compression::None ||
                        md5_names_ || split_layout_;
  // An empty file reads as text, but nobody chose that.
  bool is_blank = old.format() == Format::Text && old.function_count() == 0;
  bool can_keep = old.format() != Format::CompactBinary && !is_blank && !needs_extended;
  if (uint32_t version = old.traits().gcov_version; version != 0 && !options.gcov_version)
    options.gcov_version = version;
  if (can_keep && !has_format()) {
    options.format = old.format();
    options.require_all_details = true;
  }
  options.require_all_details |= options.format == Format::ExtBinary;
  if (!options.md5_names && !old.traits().md5_names && old.function_count() != 0)
    options.md5_names = false;
  return options;
}

void OutputFlags::note_if_leaving_gcov(const std::string &path, Format input, Format output) const {
  if (input == Format::Gcov && output == Format::ExtBinary && !has_format())
    note(path + " is gcov, and the output is extended binary; GCC needs --format gcov");
}

ReadOptions read_options() {
  return {.limits = limits().profile,
          .threads = threads(),
          .file = {.unpack = unpack, .on_map = watch_mapped_input}};
}

Result<Reader> open_profile(const std::string &path, const ReadOptions &options) {
  SPROF_TRY(Reader reader, Reader::open(path, options));
  warn_if_empty(path, reader);
  return reader;
}

void warn_if_empty(const std::string &path, const Reader &reader) {
  if (reader.function_count() == 0)
    warn(path + ": the profile has no functions");
}

void warn_of_skipped(const std::string &path, const Reader &reader) {
  for (const std::string &sentence : reader.skipped())
    warn((llvm::Twine(path) + ": " + sentence).str());
}

Result<void> check_paths(const std::vector<std::string> &inputs, const std::string &output) {
  if (std::ranges::count(inputs, "-") > 1)
    return usage_error("standard input can be read only once");
  SameFile is_output(output);
  for (const std::string &input : inputs)
    if (is_output(input))
      return usage_error("the output would replace the input " + input);
  return {};
}

Result<void> require_not_packed(const std::string &path) {
  if (std::error_code unknown; !std::filesystem::is_regular_file(path, unknown))
    return {};
  SPROF_TRY(InputFile file, InputFile::open(path, read_options().file));
  std::optional<Packing> packing = packing_of(file.bytes());
  if (!packing)
    return {};
  return Error{ErrorCode::Unsupported,
               "a file that is compressed with " + packer_name(*packing) +
                   " cannot be updated in place; unpack it, and keep it small with --compress",
               path};
}

Result<UpdateLock> lock_for_update(const std::string &path) {
  SPROF_CHECK(require_not_packed(path));
  return UpdateLock::acquire(path, [&] { note_waiting_for(path); });
}

void note_waiting_for(const std::string &path) { note("waiting for another update of " + path); }

Result<StagedProfile> StagedProfile::write(const Source &source, const std::string &path,
                                           WriteOptions options, bool replaces_input,
                                           const std::string &destination) {
  const std::string &name = destination.empty() ? path : destination;
  if (is_standard_output(path) && options.format != Format::Text && isatty(STDOUT_FILENO) != 0)
    return usage_error("a binary profile is not for a terminal: give -o FILE or --format text");
  if (replaces_input && options.format == Format::Gcov && options.require_all_details)
    SPROF_CHECK(require_writable_gcov_version(name));
  options.require_all_versions |= replaces_input;
  SPROF_TRY(OutputFile file, OutputFile::create(path));
  Result<WriteReport> report =
      write_to(source, [&](std::string_view bytes) { return file.write(bytes); }, options);
  if (!report && report.error().code == ErrorCode::Incompatible)
    return Error{
        ErrorCode::Incompatible,
        "the output may not replace the input: " + report.error().what +
            (options.descriptions
                 ? "; write extended binary with its index, or to another file"
                 : "; write extended binary with its index and descriptions, or to another file"),
        path};
  SPROF_CHECK(report);
  return StagedProfile(std::move(file), name, options.sync, *std::move(report));
}

Result<void> StagedProfile::commit() {
  SPROF_CHECK(check_inputs_unchanged());
  SPROF_CHECK(file_.commit(sync_));
  if (std::optional<Packing> packing = packing_named_by(path_))
    note(path_ + " is not compressed with " + packer_name(*packing) + ", whatever its name says");
  for (const std::string &loss : report_.losses)
    warn(loss);
  return {};
}

Result<void> save_profile(const Source &source, const std::string &path,
                          const WriteOptions &options, bool replaces_input,
                          const std::string &destination) {
  SPROF_TRY(StagedProfile staged,
            StagedProfile::write(source, path, options, replaces_input, destination));
  return staged.commit();
}

} // namespace sprof::tool
