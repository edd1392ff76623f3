// Views that change each function as it is read, or what goes with the functions.
#include "sprof/edit.h"
#include "names/name_list.h"
#include "profile/counts.h"
#include "profile/descriptions.h"
#include "profile/keys.h"
#include "profile/name_marks.h"
#include "transform/editor.h"
#include "transform/regroup.h"

#include <algorithm>

namespace sprof {
namespace {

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

class OtherSummary final : public Adaptor {
public:
  OtherSummary(const Source &source, Summary summary)
      : Adaptor(source), summary_(std::move(summary)) {}

  std::optional<Summary> stored_summary() const override { return summary_; }
  bool has_summary_of_whole() const override { return true; }

private:
  Summary summary_;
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

View with_summary(const Source &source, Summary summary) {
  return std::make_unique<OtherSummary>(source, std::move(summary));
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
