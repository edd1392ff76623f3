#pragma once

#include "sprof/export.h"
#include "sprof/source.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sprof {

/// A version that compilers will not see, because a heavier one has another checksum. It is dropped
/// only from their view: Source::read_versions() still gives it.
struct ChecksumClash {
  std::string name; ///< Of the function or inlinee.
  uint64_t kept_checksum = 0;
  uint64_t dropped_checksum = 0;
  uint64_t dropped_samples = 0;
};

/// A profile in memory, which owns its names and functions. Views of its functions last as long as
/// it does, through moves and later additions.
class SPROF_EXPORT Profile final : public Source {
public:
  explicit Profile(const Traits &traits = {});
  /// Takes over `names`, for functions that already use its ids.
  Profile(const Traits &traits, NameTable names);
  Profile(Profile &&) noexcept;
  Profile &operator=(Profile &&) noexcept;
  ~Profile() override;

  /// No functions yet, but the traits and symbol list of `source`: the start of a transformation.
  static Result<Profile> like(const Source &source);
  /// As like(), with all the functions, their versions and descriptions, the kept names and the
  /// stored summary. Adding a function later discards that summary, unless it is the summary of a
  /// larger whole.
  static Result<Profile> copy_of(const Source &source);

  const Traits &traits() const override;
  Traits &traits();
  const NameTable &names() const override;
  NameTable &names();
  uint32_t function_count() const override;

  /// Copies in a function whose ids are from names(). If its key is here already the two are
  /// summed into a new copy, so gather many small parts of one function in a builder first.
  /// Counts with different checksums are never summed: at any depth they stay apart as versions,
  /// and the function that compilers see has the one with the largest total.
  FunctionIndex add(Function function);
  /// As add(), for a function whose ids are from `names`.
  FunctionIndex add(Function function, const Names &names);
  /// As add(), for a version that `source` gave out. The descriptions of its nodes come with it.
  Result<FunctionIndex> add_from(const Source &source, Function version);

  /// The versions that compilers will not see, in the order of their functions. The view lasts
  /// until the next addition.
  std::span<const ChecksumClash> clashes() const;

  /// Requires an index below function_count(). Indexes follow the order of first addition.
  Function operator[](FunctionIndex index) const;
  std::span<const Function> functions() const;
  std::optional<FunctionIndex> find(NameId name, std::span<const Frame> callers = {}) const;
  std::optional<FunctionIndex> find(Name name) const;
  Result<Function> read(FunctionIndex index, FunctionBuilder &scratch) const override;
  void will_read(std::span<const FunctionIndex> indexes) const override;
  bool has_versions() const override;
  Result<void> read_versions(FunctionIndex index, FunctionBuilder &scratch,
                             const VersionVisitor &visit) const override;

  /// Replaces any description that the nodes with this name and checksum had. The checksum is not
  /// 0, and the description is not empty. One that no node refers to is not written.
  void set_description(NameId name, uint64_t checksum, std::string description);
  bool has_descriptions() const override;
  Result<std::string> description(NameId name, uint64_t checksum) const override;

  void add_symbol(Name name);
  Result<std::vector<Name>> symbols() const override;

  /// A slice stores the summary of the whole, so that the compiler's thresholds stay the same. It
  /// stays when functions are added. With none, a writer computes one from the functions.
  void set_stored_summary(std::optional<Summary> summary);
  std::optional<Summary> stored_summary() const override;
  bool has_summary_of_whole() const override;

  void keep_name(Name name);
  std::span<const NameId> kept_names() const override;

private:
  friend struct detail::Access;
  struct Impl;

  /// A second handle to `impl`, which does not own it.
  explicit Profile(Impl *impl);
  const Source &pinned() const override;

  std::unique_ptr<Impl> owned_;
  Impl *impl_;
};

} // namespace sprof
