#pragma once

#include "reader/binary_file.h"

#include <memory>

namespace sprof {

/// Finds functions and names through a file's index, reading only what each request needs. Members
/// are as Store's, and may be called from any thread.
class IndexLookup {
public:
  /// `file`'s index must be usable.
  static Result<std::unique_ptr<IndexLookup>> create(const BinaryFile &file);
  virtual ~IndexLookup() = default;

  /// `guid` is that of `name`.
  virtual Result<void> find_functions(Name name, Guid guid,
                                      std::vector<FunctionIndex> &found) const = 0;
  virtual Result<std::optional<NameId>> find_name(Name name) const = 0;
  virtual Result<NameId> key_of(FunctionIndex index, std::vector<Frame> &callers) const = 0;
  /// Also does what key_of() does.
  virtual Result<format::RecordPlace> place_of(FunctionIndex index,
                                               std::vector<Frame> &callers) const = 0;

protected:
  explicit IndexLookup(const BinaryFile &file) : file_(file), index_(*file.index()) {}

  Result<std::optional<NameId>> search_names(Name name, Guid guid) const;
  Error index_error(const char *expected) const;

  const BinaryFile &file_;
  const IndexView &index_;
};

} // namespace sprof
