// A profile as tables, stored by column, for data frames and databases. Each table has one array
// for each field, all of one length. Rows follow the order of the functions, and within a function
// that of Function::nodes().
#pragma once

#include "sprof/export.h"
#include "sprof/source.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace sprof {

/// "Samples" are sums of line counts. A name column holds positions in ColumnTable::names; `record`
/// and `node` hold rows of the tables Functions and Nodes.
enum class TableKind : uint8_t {
  /// A row for each top-level record: function, head, total, samples, checksum, nodes, callers.
  /// The last two count its rows in Nodes and Frames.
  Functions,
  /// A row for each body, inlined or not: record, function, parent (-1 if it is not inlined),
  /// depth, line and discriminator (of the call), total, samples (its own), checksum, attributes.
  Nodes,
  /// node, function (the node's), line, discriminator, count.
  Lines,
  /// A row for each target of a call that was not inlined: node, caller, line, discriminator,
  /// callee, count.
  Calls,
  /// A row for each caller in a calling context, outermost first: record, caller, line,
  /// discriminator.
  Frames,
};

struct Column {
  enum class Type : uint8_t {
    Name, ///< int32_t, as a position in ColumnTable::names.
    Int32,
    Uint32,
    Uint64,
  };

  std::string_view name;
  Type type = Type::Uint64;
  /// ColumnTable::rows values. They may be kept after the table and the source are gone.
  std::shared_ptr<void> values = {};
};

struct ColumnTable {
  size_t rows = 0;
  std::vector<Column> columns;
  /// An id in the source's names() for each distinct name. The tables of one source agree on them.
  std::vector<NameId> names;
};

struct TableOptions {
  /// Gives rows to every version of a function, instead of what compilers see.
  bool all_versions = false;
  /// For Source::prepare(). One thread fills the columns.
  unsigned threads = 1;
};

/// Fails with ErrorCode::LimitExceeded if there are 2^31 nodes or names, or more.
SPROF_EXPORT Result<ColumnTable> make_table(const Source &source, TableKind kind,
                                            const TableOptions &options = {});

} // namespace sprof
