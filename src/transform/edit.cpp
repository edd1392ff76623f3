// Views that change each function as it is read, or what goes with the functions.
#include "names/name_list.h"
#include "profile/counts.h"
#include "profile/descriptions.h"
#include "profile/keys.h"
#include "profile/name_marks.h"
#include "sprof/transform.h"
#include "support/containers/runs.h"
#include "transform/adaptor.h"
#include "transform/regroup.h"

#include <algorithm>

namespace sprof {
namespace {

// Most functions need no change, and those pass through without being copied.
class Editor : public Adaptor {
public:
  using Adaptor::Adaptor;

  Result<Function> read(FunctionIndex index, FunctionBuilder &scratch) const final {
    if (has_versions())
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

  /// May say yes for a function that turns out the same.
  virtual bool changes(Function function) const = 0;
  virtual void add_edited(FunctionBuilder &builder, NodeId node, Node from) const = 0;
};

class WithoutInlinees final : public Editor {
public:
  WithoutInlinees(View source, std::vector<bool> removed)
      : Editor(*source), source_(std::move(source)), removed_(std::move(removed)) {}

private:
  bool is_removed(Node node) const { return removed_[index_of(node.name())]; }

  bool changes(Function function) const override {
    return std::ranges::any_of(function.nodes(), [&](Node node) { return is_removed(node); });
  }

  void add_edited(FunctionBuilder &builder, NodeId node, Node from) const override {
    add_remaining(builder, node, from);
  }

  // Returns the samples that were left out.
  uint64_t add_remaining(FunctionBuilder &builder, NodeId node, Node from) const {
    add_counts(builder, node, from);
    builder.add_attributes(node, from.attributes());
    uint64_t lost = 0;
    for (Node inlinee : from.inlinees()) {
      if (is_removed(inlinee)) {
        add_to(lost, inlinee.total());
        continue;
      }
      NodeId copy = builder.add_inlinee(node, inlinee.site(), inlinee.name());
      add_to(lost, add_remaining(builder, copy, inlinee));
    }
    builder.add_total(node, floored_difference(from.total(), lost));
    return lost;
  }

  View source_; ///< Only kept alive here; the Adaptor reads it.
  std::vector<bool> removed_;
};

class FewerTargets final : public Editor {
public:
  FewerTargets(const Source &source, uint32_t max_targets)
      : Editor(source), max_targets_(max_targets) {}

private:
  bool changes(Function function) const override {
    // Targets of neighbouring nodes may share a location, which costs only a needless copy.
    std::span<const Target> targets = function.all_targets();
    for (size_t i = max_targets_; i < targets.size(); i++)
      if (targets[i].location == targets[i - max_targets_].location)
        return true;
    return false;
  }

  void add_edited(FunctionBuilder &builder, NodeId node, Node from) const override {
    builder.add_total(node, from.total());
    builder.set_checksum(node, from.checksum());
    builder.add_attributes(node, from.attributes());
    for (const Line &line : from.lines())
      builder.add_line(node, line.location, line.count);
    for_each_run(from.targets(), &Target::location, [&](std::span<const Target> call) {
      for (const Target &target : hottest(call))
        builder.add_target(node, target.location, target.name, target.count);
    });
    for (const Target &vtable : from.vtables())
      builder.add_vtable(node, vtable.location, vtable.name, vtable.count);
    for (Node inlinee : from.inlinees())
      add_edited(builder, builder.add_inlinee(node, inlinee.site(), inlinee.name()), inlinee);
  }

  std::vector<Target> hottest(std::span<const Target> call) const {
    std::vector<Target> targets(call.begin(), call.end());
    if (targets.size() > max_targets_) {
      std::ranges::sort(targets, [&](const Target &a, const Target &b) {
        return a.count != b.count ? a.count > b.count
                                  : std::is_lt(compare_names(names()[a.name], names()[b.name]));
      });
      targets.resize(max_targets_);
    }
    return targets;
  }

  uint32_t max_targets_;
};

// For views that change nothing that compilers see, so that the stored summary still holds.
class SameSummary : public Adaptor {
public:
  using Adaptor::Adaptor;

  std::optional<Summary> stored_summary() const final { return original().stored_summary(); }
  bool has_summary_of_whole() const final { return original().has_summary_of_whole(); }
};

class HeaviestVersions : public SameSummary {
public:
  using SameSummary::SameSummary;

  bool has_versions() const final { return false; }
  Result<void> read_versions(FunctionIndex index, FunctionBuilder &scratch,
                             const VersionVisitor &visit) const final {
    if (!has_line_descriptions(*this))
      // NOLINTNEXTLINE(bugprone-parent-virtual-call): the default, which visits what read() gives.
      return Source::read_versions(index, scratch, visit);
    // read() may leave out the checksums that lead to the descriptions.
    SPROF_TRY(std::vector<OwnedFunction> versions, copy_versions(original(), index, scratch));
    VersionedBuilder builder;
    return visit(*choose_heaviest(versions, names(), builder));
  }
};

template <class Base> class WithoutDescriptions : public Base {
public:
  using Base::Base;

  bool has_descriptions() const final { return false; }
  Result<std::string> description(NameId, uint64_t) const final { return std::string(); }
};

class WithoutLineChecksums final : public WithoutDescriptions<HeaviestVersions> {
public:
  using WithoutDescriptions::WithoutDescriptions;

  Result<Function> read(FunctionIndex index, FunctionBuilder &scratch) const override {
    SPROF_TRY(Function function, original().read(index, scratch));
    // `function` may be a view into `scratch`.
    return has_checksums(function) ? without_checksums(*OwnedFunction(function), scratch)
                                   : function;
  }
};

class OtherTraits final : public Adaptor {
public:
  OtherTraits(const Source &source, const Traits &traits) : Adaptor(source), traits_(traits) {}

  const Traits &traits() const override { return traits_; }

private:
  Traits traits_;
};

class OtherSymbols final : public Adaptor {
public:
  OtherSymbols(const Source &source, std::vector<Name> symbols)
      : Adaptor(source), symbols_(std::move(symbols)) {
    sort_names(symbols_);
  }

  Result<std::vector<Name>> symbols() const override { return symbols_; }

private:
  std::vector<Name> symbols_;
};

class OtherNames final : public SameSummary {
public:
  OtherNames(const Source &source, const Traits &traits, NameList names)
      : SameSummary(source), traits_(traits), names_(std::move(names)) {}

  const Traits &traits() const override { return traits_; }
  const Names &names() const override { return names_; }

private:
  Traits traits_;
  NameList names_;
};

} // namespace

Result<View> remove_functions(const Source &source, std::span<const NameId> names,
                              unsigned threads) {
  SPROF_TRY(std::vector<KeyedTotal> keys, list_keys(source, threads));
  SPROF_TRY(std::vector<bool> removed, mark_names(source.names(), names));
  std::vector<FunctionIndex> kept;
  for (const KeyedTotal &key : keys)
    if (!removed[index_of(key.name)])
      kept.push_back(key.index);
  return std::make_unique<WithoutInlinees>(select_functions(source, std::move(kept)),
                                           std::move(removed));
}

View cap_targets(const Source &source, uint32_t max_targets) {
  return std::make_unique<FewerTargets>(source, max_targets);
}

View heaviest_versions(const Source &source) { return std::make_unique<HeaviestVersions>(source); }

View without_descriptions(const Source &source) {
  if (has_line_descriptions(source))
    return std::make_unique<WithoutLineChecksums>(source);
  return std::make_unique<WithoutDescriptions<SameSummary>>(source);
}

View with_traits(const Source &source, const Traits &traits) {
  return std::make_unique<OtherTraits>(source, traits);
}

View with_symbols(const Source &source, std::vector<Name> symbols) {
  return std::make_unique<OtherSymbols>(source, std::move(symbols));
}

Result<View> with_names(const Source &source, const NameTable &known, unsigned threads) {
  SPROF_CHECK(source.prepare(threads));
  Traits traits = source.traits();
  traits.md5_names = false;
  NameList names;
  for (uint32_t id = 0; id < source.names().size(); id++) {
    Name name = source.names()[NameId{id}];
    std::optional<NameId> found = name.has_text() ? std::nullopt : known.find(name);
    if (found)
      name = known[*found];
    names.add(name);
    traits.md5_names |= !name.has_text();
  }
  return std::make_unique<OtherNames>(source, traits, std::move(names));
}

} // namespace sprof
