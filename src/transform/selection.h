#pragma once

#include "transform/adaptor.h"

#include <optional>
#include <utility>
#include <vector>

namespace sprof {

/// Some functions of a source, each of them whole.
class Selection : public Adaptor {
public:
  Selection(const Source &source, std::vector<FunctionIndex> functions, bool keeps_summary = false)
      : Adaptor(source), functions_(std::move(functions)), keeps_summary_(keeps_summary) {}

  std::optional<Summary> stored_summary() const override {
    return keeps_summary_ ? original().stored_summary() : std::nullopt;
  }
  uint32_t function_count() const override { return static_cast<uint32_t>(functions_.size()); }
  Result<Function> read(FunctionIndex index, FunctionBuilder &scratch) const override {
    return Adaptor::read(functions_[index_of(index)], scratch);
  }
  Result<void> read_versions(FunctionIndex index, FunctionBuilder &scratch,
                             const VersionVisitor &visit) const override {
    return Adaptor::read_versions(functions_[index_of(index)], scratch, visit);
  }

private:
  std::vector<FunctionIndex> functions_;
  bool keeps_summary_;
};

/// The index of each function, by falling total and then in the order of keys in files.
Result<std::vector<FunctionIndex>> indexes_hottest_first(const Source &source, unsigned threads);

} // namespace sprof
