#pragma once

#include "sprof/source.h"
#include "support/containers/buffer.h"
#include "support/parallel.h"

#include <vector>

namespace sprof {

/// Computes a Summary during a visit of all functions that the caller makes anyway.
class SummaryBuilder {
public:
  SummaryBuilder(const Source &source, const SummaryOptions &options);

  /// Takes the arguments of a FunctionVisitor.
  void add(Function function, FunctionIndex index, unsigned worker);
  Result<Summary> finish();

private:
  /// How often each count occurs.
  struct Histogram {
    std::vector<uint64_t> small; ///< By count. The last entry stands for all the large counts.
    Buffer<uint64_t> large;      ///< Each as often as it occurs.
    uint64_t functions = 0;
    uint64_t max_head = 0;

    void add(Function function);
    void add_node(Node node);
    void add_lines(std::span<const Line> lines);
  };

  Result<void> add_merged_contexts();

  const Source &source_;
  unsigned threads_;
  bool merges_contexts_;
  std::vector<PerWorker<Histogram>> histograms_;
  /// If contexts are merged, each one's own name and index, for finish() to read them again by
  /// name.
  std::vector<std::pair<NameId, FunctionIndex>> contexts_;
};

} // namespace sprof
