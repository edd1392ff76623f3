// `perf record -z` passes the kernel's records through one zstd stream, and cuts its output into
// records of their own. So a record may start in one of those and end in the next.
#pragma once

#include "sprof/result.h"
#include "support/bytes.h"

#include <functional>
#include <memory>
#include <string_view>

struct ZSTD_DCtx_s;

namespace sprof::recording {

class RecordInflater {
public:
  using Receiver = std::function<Result<void>(std::string_view record)>;

  /// Gives `receive` each record that `piece` completes. Its own errors do not say where.
  Result<void> add(std::string_view piece, const Receiver &receive);
  bool has_partial_record() const { return !inflated_.empty(); }

private:
  struct Free {
    void operator()(ZSTD_DCtx_s *context) const;
  };

  Result<void> pass_on_whole_records(const Receiver &receive);

  std::unique_ptr<ZSTD_DCtx_s, Free> context_;
  Bytes inflated_;
};

} // namespace sprof::recording
