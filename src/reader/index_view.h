#pragma once

#include "format/index.h"
#include "reader/section_bytes.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>

namespace sprof {

/// An index section, read in place. A damaged block is an error when it is used.
class IndexView {
public:
  enum class State : uint8_t {
    Usable,
    Newer,   ///< Of a later version.
    Stale,   ///< Intact, but made for other contents.
    Damaged, ///< Its header is.
  };

  /// Reads only the header. `file_checksum` is format::file_checksum() of the file.
  IndexView(const SectionBytes &section, uint32_t file_checksum);

  /// Other members require State::Usable.
  State state() const { return state_; }
  const SectionBytes &section() const { return section_; }

  uint32_t version() const { return version_; }
  bool has_groups() const { return functions_per_row_ != 1; }
  bool has_bases() const { return version_ != format::kFirstIndexVersion; }
  uint32_t function_count() const {
    return has_groups() ? nested_functions_ : tables_[format::kFunctionTable].rows();
  }
  uint32_t nested_function_count() const { return nested_functions_; }

  Result<format::Row> row(format::IndexTable table, uint64_t number) const;

  /// Calls `visit` with each entry of one bucket of a map, in order.
  Result<void> for_each_entry(format::IndexTable buckets, uint64_t bucket,
                              llvm::function_ref<Result<void>(const format::Row &)> visit) const;
  /// Calls `candidate` with each value in a map that may be `guid`'s, in order.
  Result<void> search(format::IndexTable buckets, Guid guid,
                      llvm::function_ref<Result<void>(uint64_t value)> candidate) const;

private:
  State read_header(uint32_t file_checksum);
  bool has_consistent_tables() const;
  Result<format::Row> row(format::PackedTable::RowReader &reader, uint64_t number) const;

  const SectionBytes &section_;
  std::array<format::PackedTable, format::kIndexTableCount> tables_;
  uint32_t version_ = 0;
  uint32_t nested_functions_ = 0;
  uint32_t functions_per_row_ = 1;
  State state_;
};

} // namespace sprof
