#pragma once

#include "sprof/result.h"

#include <functional>
#include <memory>
#include <string_view>

namespace sprof {

/// Compresses a stream of any length into one gzip member, in constant memory.
class GzipWriter {
public:
  using Sink = std::function<Result<void>(std::string_view bytes)>;

  explicit GzipWriter(Sink sink);
  ~GzipWriter();

  Result<void> write(std::string_view bytes);
  /// Call it once, after the last write().
  Result<void> finish();

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace sprof
