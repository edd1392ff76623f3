#pragma once

#include "profile/access.h"
#include "sprof/source.h"

namespace sprof {

/// A source that passes everything on from another, for views to override a part of. It has no
/// stored summary, because that describes the original. A view that overrides read() must override
/// read_versions() to agree.
class Adaptor : public Source {
public:
  explicit Adaptor(const Source &source) : source_(detail::Access::pinned(source)) {}

  const Traits &traits() const override { return source_.traits(); }
  const Names &names() const override { return source_.names(); }
  uint32_t function_count() const override { return source_.function_count(); }
  Result<void> prepare(unsigned threads) const override { return source_.prepare(threads); }
  Result<Function> read(FunctionIndex index, FunctionBuilder &scratch) const override {
    return source_.read(index, scratch);
  }
  bool has_versions() const override { return source_.has_versions(); }
  Result<void> read_versions(FunctionIndex index, FunctionBuilder &scratch,
                             const VersionVisitor &visit) const override {
    return source_.read_versions(index, scratch, visit);
  }
  bool has_descriptions() const override { return source_.has_descriptions(); }
  Result<std::string> description(NameId name, uint64_t checksum) const override {
    return source_.description(name, checksum);
  }
  Result<std::vector<Name>> symbols() const override { return source_.symbols(); }
  std::span<const NameId> kept_names() const override { return source_.kept_names(); }

protected:
  const Source &original() const { return source_; }

private:
  const Source &source_;
};

} // namespace sprof
