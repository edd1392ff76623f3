#pragma once

#include "sprof/source.h"

#include <vector>

namespace sprof {

/// What is needed to choose a function without keeping it.
struct KeyedTotal {
  FunctionIndex index = {};
  NameId name = {};
  std::vector<Frame> callers;
  uint64_t total = 0;
};

/// One for each function, in index order.
Result<std::vector<KeyedTotal>> list_keys(const Source &source, unsigned threads);

} // namespace sprof
