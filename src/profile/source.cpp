#include "sprof/source.h"

#include "profile/batch.h"
#include "profile/descriptions.h"
#include "support/parallel.h"

namespace sprof {

const char *format_name(Format format) {
  switch (format) {
  case Format::ExtBinary:
    return "extended binary";
  case Format::Text:
    return "text";
  case Format::Binary:
    return "raw binary";
  case Format::CompactBinary:
    return "compact binary";
  case Format::Gcov:
    return "gcov";
  }
  return "unknown";
}

Result<void> Source::read_versions(FunctionIndex index, FunctionBuilder &scratch,
                                   const VersionVisitor &visit) const {
  SPROF_TRY(Function function, read(index, scratch));
  return visit(function);
}

namespace {

// Calls `read(index, scratch, worker)` for each function.
template <class Read> Result<void> read_each(const Source &source, unsigned threads, Read read) {
  SPROF_CHECK(source.prepare(threads));
  std::vector<FunctionBuilder> scratch(worker_count(source.function_count(), threads));
  return parallel_ranges(source.function_count(), kFunctionsPerTask, threads,
                         [&](size_t begin, size_t end, unsigned worker) -> Result<void> {
                           auto index_at = [](size_t i) {
                             return FunctionIndex{static_cast<uint32_t>(i)};
                           };
                           announce_reads(source, begin, end, index_at);
                           for (size_t i = begin; i < end; i++)
                             SPROF_CHECK(read(index_at(i), scratch[worker], worker));
                           return {};
                         });
}

} // namespace

Result<void> for_each_function(const Source &source, unsigned threads,
                               const FunctionVisitor &visit) {
  return read_each(
      source, threads,
      [&](FunctionIndex index, FunctionBuilder &scratch, unsigned worker) -> Result<void> {
        SPROF_TRY(Function function, source.read(index, scratch));
        return visit(function, index, worker);
      });
}

Result<void> for_each_version(const Source &source, unsigned threads,
                              const FunctionVisitor &visit) {
  SPROF_CHECK(source.prepare(threads));
  if (!source.has_versions() && !has_line_descriptions(source))
    return for_each_function(source, threads, visit);
  return read_each(source, threads,
                   [&](FunctionIndex index, FunctionBuilder &scratch, unsigned worker) {
                     return source.read_versions(index, scratch, [&](Function version) {
                       return visit(version, index, worker);
                     });
                   });
}

} // namespace sprof
