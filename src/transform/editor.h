#pragma once

#include "profile/versions.h"
#include "transform/adaptor.h"

#include <utility>
#include <vector>

namespace sprof {

/// A view that changes each function as it is read. Most functions need no change, and those pass
/// through without being copied.
class Editor : public Adaptor {
public:
  using Adaptor::Adaptor;

  Result<Function> read(FunctionIndex index, FunctionBuilder &scratch) const final {
    if (has_versions() || needs_line_checksums())
      return choose_among_edited(index, scratch);
    SPROF_TRY(Function function, Adaptor::read(index, scratch));
    if (!changes(function))
      return function;
    // `function` may be a view into `scratch`, so the edit cannot be built there.
    FunctionBuilder edited;
    start_edited(edited, function);
    scratch = std::move(edited);
    return scratch.finish();
  }

  Result<void> read_versions(FunctionIndex index, FunctionBuilder &scratch,
                             const VersionVisitor &visit) const final {
    return Adaptor::read_versions(index, scratch, [&](Function version) {
      if (!changes(version))
        return visit(version);
      VersionedBuilder edited;
      start_edited(edited, version);
      return visit(edited.finish());
    });
  }

private:
  void start_edited(FunctionBuilder &builder, Function function) const {
    builder.start(function.name(), function.callers());
    builder.add_head(function.head());
    add_edited(builder, NodeId::Root, function.root());
  }

  // An edit can change which version is the heaviest.
  Result<Function> choose_among_edited(FunctionIndex index, FunctionBuilder &scratch) const {
    SPROF_TRY(std::vector<OwnedFunction> versions, copy_versions(*this, index, scratch));
    VersionedBuilder builder;
    scratch.start_copy(*choose_heaviest(versions, names(), builder));
    return scratch.finish();
  }

  /// Whether the edit depends on the checksums of a described line profile, which only
  /// read_versions() is sure to give.
  virtual bool needs_line_checksums() const { return false; }
  /// May say yes for a function that turns out the same.
  virtual bool changes(Function function) const = 0;
  virtual void add_edited(FunctionBuilder &builder, NodeId node, Node from) const = 0;
};

} // namespace sprof
