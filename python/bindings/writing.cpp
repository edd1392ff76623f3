// The methods that take the options of a writer.
#include "module.h"
#include "sprof/edit.h"
#include "sprof/files.h"
#include "sprof/pprof.h"
#include "sprof/writer.h"

namespace sprof::python {
namespace {

const Words<Compression> kCompressions = {
    {"none", Compression::None}, {"zlib", Compression::Zlib}, {"zstd", Compression::Zstd}};

/// Defines a method that has `leading` parameters and then the keywords of WriteOptions.
template <class Returned, class... Leading, class... Arg>
void def_writing(ProfileClass &profile, const char *name,
                 Returned (*method)(const ProfileHandle &, const WriteOptions &, Leading...),
                 const char *doc, const Arg &...leading) {
  auto call = [method](const ProfileHandle &self, Leading... values,
                       const std::optional<std::string> &format,
                       const std::optional<std::string> &compression, std::optional<bool> md5_names,
                       std::optional<uint32_t> gcov_version, bool index, bool symbol_list,
                       bool descriptions, bool keep_summary, bool lossless) {
    const LimitSettings &limits = self.settings().limits;
    WriteOptions options{.format = gcov_version ? Format::Gcov : Format::ExtBinary,
                         .md5_names = md5_names,
                         .index = index,
                         .symbol_list = symbol_list,
                         .keep_summary = keep_summary || self.has_summary_of_whole(),
                         .max_function_text_bytes = limits.max_function_text_bytes,
                         .threads = self.threads(),
                         .require_all_versions = lossless,
                         .require_all_details = lossless,
                         .limits = limits.profile,
                         .descriptions = descriptions,
                         .gcov_version = gcov_version};
    if (format)
      options.format = value_named(*format, kFormats, "format");
    if (compression)
      options.compression = value_named(*compression, kCompressions, "compression");
    return method(self, options, values...);
  };
  profile.def(name, call, leading..., py::kw_only(), "format"_a = py::none(),
              "compression"_a = py::none(), "md5_names"_a = py::none(),
              "gcov_version"_a = py::none(), "index"_a = true, "symbol_list"_a = true,
              "descriptions"_a = true, "keep_summary"_a = false, "lossless"_a = false, doc);
}

void write_and_warn(const ProfileHandle &self, const ByteSink &sink, const WriteOptions &options) {
  if (options.keep_summary && !stores_summary(options, self.traits())) {
    std::string loss = "this format stores no summary, so the hot and cold thresholds are not kept";
    if (options.require_all_details)
      raise({ErrorCode::Incompatible, loss});
    warn(loss);
  }
  WriteReport report =
      self.use([&](const Source &source) { return write_to(source, sink, options); });
  warn_of_each(report.losses);
}

void write(const ProfileHandle &self, const WriteOptions &options,
           const std::filesystem::path &path) {
  OutputFile file = without_gil([&] { return OutputFile::create(path); });
  // A warning that Python turns into an exception leaves the old file in place.
  write_and_warn(self, [&](std::string_view bytes) { return file.write(bytes); }, options);
  without_gil([&] { return file.commit(); });
}

ByteSink append_to(std::string &file) {
  return [&file](std::string_view bytes) {
    file += bytes;
    return Result<void>();
  };
}

py::bytes to_bytes(const ProfileHandle &self, const WriteOptions &options) {
  std::string file;
  write_and_warn(self, append_to(file), options);
  return file;
}

py::bytes to_pprof(const ProfileHandle &self, bool demangle) {
  std::string file;
  self.use([&](const Source &source) { return write_pprof(source, append_to(file), {demangle}); });
  return file;
}

ProfileHandle fit_size(const ProfileHandle &self, const WriteOptions &options, uint64_t max_bytes) {
  ProfileHandle limited =
      self.view([&](const Source &source) { return limit_size(source, max_bytes, options); });
  std::optional<Summary> summary = value_of(limited.source())->stored_summary();
  if (!summary)
    return limited;
  // So that write() keeps it without being told again.
  return limited.view([&](const Source &source) { return with_summary(source, *summary); });
}

} // namespace

void bind_writing(ProfileClass &profile) {
  def_writing(profile, "write", write, R"(Writes a file, which appears whole or not at all.

`path` may be the file that this profile reads. The format is extended binary by default, or gcov
if `gcov_version` is given. Any other option that is None stays as the profile has it. What the
format cannot hold gives a ProfileWarning or, with `lossless`, an Error. `keep_summary` writes the
summary that was read instead of computing one.)",
              "path"_a);
  def_writing(profile, "to_bytes", to_bytes, "The bytes that write() would give.");
  def_writing(profile, "limit_size", fit_size,
              "Drops the coldest functions until write() with these options fits `max_bytes`.",
              "max_bytes"_a);
  profile.def("to_pprof", to_pprof, py::kw_only(), "demangle"_a = true,
              "The bytes of a file that pprof reads.");
}

} // namespace sprof::python
