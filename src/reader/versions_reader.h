// Reads the versions section, which format/versions_section.h describes.
#pragma once

#include "format/versions_section.h"
#include "reader/grammar.h"
#include "reader/name_section.h"
#include "sprof/source.h"

#include <memory>
#include <span>

namespace sprof {

/// As Names it is the file's name table followed by the section's own. Nothing that is wrong with
/// the section fails open(): the error waits for whoever asks for a version. Const members may be
/// called from any thread.
class VersionsReader final : public Names {
public:
  VersionsReader(const SectionBytes &section, const NameSection &visible_names)
      : section_(section), visible_names_(visible_names) {}

  /// Reads only the header. `grammar` is the file's, and `inflated` is as for
  /// SectionBytes::count_inflated(). `is_only` says that the file has no other such section.
  void open(uint64_t flags, bool is_only, const Grammar &grammar, uint64_t &inflated);

  uint32_t size() const override { return visible_names_.size() + header_.names; }
  /// Empty if fetch() would fail.
  Name operator[](NameId id) const override;
  Result<Name> fetch(NameId id) const;

  /// Verifies the directory and the names, and gives the functions that have versions, in order.
  /// Calls after the first are free.
  Result<std::span<const FunctionIndex>> functions() const;
  /// Visits the versions of the function at `position` in functions(), which must have this key.
  Result<void> read(size_t position, NameId name, std::span<const Frame> callers,
                    const VersionVisitor &visit) const;

  Error error(std::string what) const {
    return section_.error(ErrorCode::Malformed, 0, std::move(what));
  }

private:
  Result<void> open_parts(uint64_t flags, bool is_only, uint64_t &inflated);
  Result<void> read_tables() const;
  format::VersionsRow row(size_t position) const;
  Result<format::Piece> piece(uint64_t number) const;

  const SectionBytes &section_;
  const NameSection &visible_names_;
  Grammar grammar_;
  Result<void> opened_;
  format::VersionsHeader header_; ///< Has no names unless open() succeeded.
  std::string_view tables_;
  // These are set if open() succeeded.
  std::unique_ptr<SectionBytes> name_bytes_;
  std::unique_ptr<NameSection> names_;
  std::unique_ptr<SectionBytes> entries_;

  Once tables_read_;
  mutable std::vector<FunctionIndex> functions_;
};

/// Whether `record` is what LLVM's sections hold of `derived`, in a file with this grammar.
bool is_record_of(Function record, Function derived, const Grammar &grammar);

} // namespace sprof
