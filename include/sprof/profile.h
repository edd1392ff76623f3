#pragma once

#include "sprof/export.h"
#include "sprof/source.h"

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace sprof {

namespace detail {
class OwnedFunction;
} // namespace detail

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
  /// As like(), with all the functions.
  static Result<Profile> copy_of(const Source &source);

  const Traits &traits() const override;
  Traits &traits();
  const NameTable &names() const override;
  NameTable &names();
  uint32_t function_count() const override;

  /// Copies in a function whose ids are from names(). If its key is here already the two are
  /// summed into a new copy, so gather many small parts of one function in a builder first.
  FunctionIndex add(Function function);
  /// As add(), for a function whose ids are from `names`.
  FunctionIndex add(Function function, const Names &names);

  /// For the library's own use: add() of each, without the copies. Repeats of a key are summed
  /// in one go.
  void adopt(std::vector<detail::OwnedFunction> &blocks);

  /// Requires an index below function_count(). Indexes follow the order of first addition.
  Function operator[](FunctionIndex index) const;
  std::span<const Function> functions() const;
  std::optional<FunctionIndex> find(NameId name, std::span<const Frame> callers = {}) const;
  std::optional<FunctionIndex> find(Name name) const;
  Result<Function> read(FunctionIndex index, FunctionBuilder &scratch) const override;
  void will_read(std::span<const FunctionIndex> indexes) const override;

  void add_symbol(Name name);
  Result<std::vector<Name>> symbols() const override;

  /// A slice stores the summary of the whole, so that the compiler's thresholds stay the same.
  void set_stored_summary(std::optional<Summary> summary);
  std::optional<Summary> stored_summary() const override;

  void keep_name(Name name);
  std::span<const NameId> kept_names() const override;

private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

} // namespace sprof
