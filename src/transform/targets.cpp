// Views that drop call targets, and leave all else as it is.
#include "profile/descriptions.h"
#include "sprof/edit.h"
#include "transform/editor.h"
#include "transform/hotter.h"
#include "transform/indirect_calls.h"

#include <algorithm>
#include <utility>

namespace sprof {
namespace {

class TargetEditor : public Editor {
public:
  using Editor::Editor;

private:
  /// Those that stay of `call`, the targets at one location of `caller`.
  virtual std::vector<Target> kept(Node caller, std::span<const Target> call) const = 0;

  void add_edited(FunctionBuilder &builder, NodeId node, Node from) const final {
    builder.add_total(node, from.total());
    builder.set_checksum(node, from.checksum());
    builder.add_attributes(node, from.attributes());
    for (const Line &line : from.lines())
      builder.add_line(node, line.location, line.count);
    for_each_run(from.targets(), &Target::location, [&](std::span<const Target> call) {
      for (const Target &target : kept(from, call))
        builder.add_target(node, target.location, target.name, target.count);
    });
    for (const Target &vtable : from.vtables())
      builder.add_vtable(node, vtable.location, vtable.name, vtable.count);
    for (Node inlinee : from.inlinees())
      add_edited(builder, builder.add_inlinee(node, inlinee.site(), inlinee.name()), inlinee);
  }
};

class FewerTargets final : public TargetEditor {
public:
  FewerTargets(const Source &source, uint32_t max_targets)
      : TargetEditor(source), max_targets_(max_targets) {}

private:
  bool changes(Function function) const override {
    // Targets of neighbouring nodes may share a location, which costs only a needless copy.
    std::span<const Target> targets = function.all_targets();
    for (size_t i = max_targets_; i < targets.size(); i++)
      if (targets[i].location == targets[i - max_targets_].location)
        return true;
    return false;
  }

  std::vector<Target> kept(Node /*caller*/, std::span<const Target> call) const override {
    std::vector<Target> targets(call.begin(), call.end());
    if (targets.size() > max_targets_) {
      std::ranges::sort(targets, [&](const Target &a, const Target &b) {
        return is_hotter(names(), {a.name, a.count}, {b.name, b.count});
      });
      targets.resize(max_targets_);
    }
    return targets;
  }

  uint32_t max_targets_;
};

class OnlyDirectTargets final : public TargetEditor {
public:
  OnlyDirectTargets(const Source &source, IndirectCalls indirect)
      : TargetEditor(source), indirect_(std::move(indirect)) {}

private:
  bool needs_line_checksums() const override { return has_line_descriptions(*this); }

  bool changes(Function function) const override {
    return std::ranges::any_of(function.nodes(), [&](Node node) {
      return std::ranges::any_of(node.targets(), [&](const Target &target) {
        return indirect_.contains(node, target.location);
      });
    });
  }

  std::vector<Target> kept(Node caller, std::span<const Target> call) const override {
    if (indirect_.contains(caller, call.front().location))
      return {};
    return {call.begin(), call.end()};
  }

  IndirectCalls indirect_;
};

} // namespace

View cap_targets(const Source &source, uint32_t max_targets) {
  return std::make_unique<FewerTargets>(source, max_targets);
}

Result<View> drop_indirect_targets(const Source &source, unsigned threads) {
  SPROF_TRY(IndirectCalls indirect, IndirectCalls::find(source, threads));
  return std::make_unique<OnlyDirectTargets>(source, std::move(indirect));
}

} // namespace sprof
