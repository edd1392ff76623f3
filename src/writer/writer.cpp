#include "sprof/writer.h"

#include "sprof/files.h"
#include "sprof/profile.h"
#include "writer/ext_binary_writer.h"
#include "writer/gcov_writer.h"
#include "writer/losses.h"
#include "writer/plan.h"
#include "writer/raw_binary_writer.h"
#include "writer/text_writer.h"

namespace sprof {
namespace {

Result<void> write_format(const Plan &plan, const ByteSink &sink, WriteReport &report) {
  switch (plan.options.format) {
  case Format::ExtBinary:
    return write_ext_binary(plan, sink, report);
  case Format::Text:
    return write_text(plan, sink, report);
  case Format::Binary:
    return write_raw_binary(plan, sink, report);
  case Format::Gcov:
    return write_gcov(plan, sink, report);
  case Format::CompactBinary:
    break;
  }
  return Error{ErrorCode::Unsupported, "compact binary is retired and is only read; write "
                                       "extended binary with MD5 names instead"};
}

} // namespace

Result<WriteReport> write_to(const Source &source, const ByteSink &sink,
                             const WriteOptions &options) {
  SPROF_TRY(Plan plan, Plan::make(source, options));
  if (plan.has_duplicate_names) {
    // LLVM writes such tables when it merges MD5 with named profiles. A copy has each name once,
    // and sums the functions that share one.
    SPROF_TRY(Profile joined, Profile::copy_of(source));
    return write_to(joined, sink, options);
  }
  WriteReport report;
  SPROF_CHECK(report_lost_versions(plan, report));
  if (source.traits().gcov_symbols && !plan.is_gcov_3())
    report.losses.emplace_back("only version 3 of gcov holds source files and timestamps");
  SPROF_CHECK(write_format(
      plan,
      [&](std::string_view bytes) {
        report.bytes += bytes.size();
        return bytes.empty() ? Result<void>() : sink(bytes);
      },
      report));
  return report;
}

Result<WriteReport> write_profile(const Source &source, const std::filesystem::path &path,
                                  const WriteOptions &options) {
  SPROF_TRY(OutputFile file, OutputFile::create(path));
  SPROF_TRY(WriteReport report,
            write_to(source, [&](std::string_view bytes) { return file.write(bytes); }, options));
  SPROF_CHECK(file.commit(options.sync));
  return report;
}

Result<std::vector<std::byte>> encode(const Source &source, const WriteOptions &options) {
  std::vector<std::byte> file;
  SPROF_CHECK(write_to(
      source,
      [&](std::string_view text) {
        std::span bytes = std::as_bytes(std::span(text));
        file.insert(file.end(), bytes.begin(), bytes.end());
        return Result<void>();
      },
      options));
  return file;
}

} // namespace sprof
