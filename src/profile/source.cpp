#include "sprof/source.h"

#include "profile/batch.h"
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

Result<void> for_each_function(const Source &source, unsigned threads,
                               const FunctionVisitor &visit) {
  SPROF_CHECK(source.prepare(threads));
  std::vector<FunctionBuilder> scratch(worker_count(source.function_count(), threads));
  return parallel_ranges(source.function_count(), kFunctionsPerTask, threads,
                         [&](size_t begin, size_t end, unsigned worker) -> Result<void> {
                           auto index_at = [](size_t i) {
                             return FunctionIndex{static_cast<uint32_t>(i)};
                           };
                           announce_reads(source, begin, end, index_at);
                           for (size_t i = begin; i < end; i++) {
                             FunctionIndex index = index_at(i);
                             SPROF_TRY(Function function, source.read(index, scratch[worker]));
                             SPROF_CHECK(visit(function, index, worker));
                           }
                           return {};
                         });
}

} // namespace sprof
