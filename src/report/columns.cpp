// A first visit counts each function's rows. The second then knows where they go, so threads fill
// columns that are allocated once.
#include "sprof/columns.h"

#include "profile/counts.h"
#include "support/containers/pages.h"

#include <array>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

namespace sprof {
namespace {

/// A value of a column of Column::Type::Name.
enum class NameCode : int32_t {};

constexpr int32_t kNoParent = -1;

/// The rows that come before a version of a function, in three tables.
struct Position {
  size_t row = 0; ///< In the table that is being made.
  size_t record = 0;
  size_t node = 0;

  void advance(const Position &by) {
    row += by.row;
    record += by.record;
    node += by.node;
  }
};

template <class T> constexpr Column::Type type_of() {
  if constexpr (std::is_same_v<T, NameCode>)
    return Column::Type::Name;
  else if constexpr (std::is_same_v<T, int32_t>)
    return Column::Type::Int32;
  else if constexpr (std::is_same_v<T, uint32_t>)
    return Column::Type::Uint32;
  else
    return Column::Type::Uint64;
}

/// Columns of the types `T`, which are filled a row at a time.
template <class... T> class Rows {
public:
  Rows(ColumnTable &table, const std::array<std::string_view, sizeof...(T)> &names) {
    size_t column = 0;
    ((values_[column] = add_column<T>(table, names[column]), column++), ...);
  }

  void set(size_t row, T... fields) const {
    size_t column = 0;
    ((static_cast<T *>(values_[column++])[row] = fields), ...);
  }

private:
  template <class Value> static void *add_column(ColumnTable &table, std::string_view name) {
    auto pages = std::make_shared<Pages>(table.rows * sizeof(Value));
    pages->will_fill();
    table.columns.push_back({name, type_of<Value>(), {pages, pages->data()}});
    return pages->data();
  }

  std::array<void *, sizeof...(T)> values_ = {};
};

size_t count_rows(Function function, TableKind kind) {
  switch (kind) {
  case TableKind::Functions:
    return 1;
  case TableKind::Nodes:
    return function.node_count();
  case TableKind::Lines:
    return function.all_lines().size();
  case TableKind::Calls:
    return function.all_targets().size();
  case TableKind::Frames:
    break;
  }
  return function.callers().size();
}

int32_t row_of(Node node, const Position &at) {
  return static_cast<int32_t>(at.node + node.index());
}

class TableMaker {
public:
  TableMaker(const Source &source, TableKind kind, const TableOptions &options)
      : source_(source), kind_(kind), options_(options), positions_(source.function_count()) {}

  Result<ColumnTable> make() && {
    SPROF_CHECK(place_functions());
    ids_ = table_.names.intern_all(source_.names());
    SPROF_CHECK(fill_table());
    return std::move(table_);
  }

private:
  /// Calls `use(function, position)` for each function or version, and moves the position past it.
  template <class Use> Result<void> visit(Use use) {
    auto each = options_.all_versions ? for_each_version
                                      : static_cast<decltype(&for_each_version)>(for_each_function);
    return each(source_, options_.threads, [&](Function function, FunctionIndex index, unsigned) {
      Position &at = positions_[index_of(index)];
      use(function, at);
      at.advance({count_rows(function, kind_), 1, function.node_count()});
      return Result<void>();
    });
  }

  Result<void> place_functions() {
    SPROF_CHECK(visit([](Function, Position) {}));
    Position end;
    for (Position &position : positions_)
      end.advance(std::exchange(position, end));
    table_.rows = end.row;
    constexpr size_t kMaxPositions = std::numeric_limits<int32_t>::max();
    if (end.node > kMaxPositions || source_.names().size() > kMaxPositions)
      return Error{ErrorCode::LimitExceeded, "too many nodes or names for columns of 32 bits"};
    return {};
  }

  NameCode code_of(NameId id) const { return static_cast<NameCode>(ids_[index_of(id)]); }

  Result<void> fill_table() {
    switch (kind_) {
    case TableKind::Functions:
      return fill_functions();
    case TableKind::Nodes:
      return fill_nodes();
    case TableKind::Lines:
      return fill_lines();
    case TableKind::Calls:
      return fill_calls();
    case TableKind::Frames:
      break;
    }
    return fill_frames();
  }

  Result<void> fill_functions() {
    Rows<NameCode, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t, uint32_t> rows(
        table_, {"function", "head", "total", "samples", "checksum", "nodes", "callers"});
    return visit([&](Function function, Position at) {
      rows.set(at.row, code_of(function.name()), function.head(), function.total(),
               sum_of(function.all_lines()), function.root().checksum(), function.node_count(),
               static_cast<uint32_t>(function.callers().size()));
    });
  }

  Result<void> fill_nodes() {
    Rows<int32_t, NameCode, int32_t, uint32_t, uint32_t, uint32_t, uint64_t, uint64_t, uint64_t,
         uint32_t>
        rows(table_, {"record", "function", "parent", "depth", "line", "discriminator", "total",
                      "samples", "checksum", "attributes"});
    return visit([&](Function function, Position at) {
      struct Nesting {
        int32_t parent = kNoParent;
        uint32_t depth = 0;
      };
      std::vector<Nesting> nesting(function.node_count());
      for (Node node : function.nodes()) {
        auto [parent, depth] = nesting[node.index()];
        rows.set(at.row++, static_cast<int32_t>(at.record), code_of(node.name()), parent, depth,
                 node.site().line, node.site().discriminator, node.total(), sum_of(node.lines()),
                 node.checksum(), node.attributes());
        for (Node inlinee : node.inlinees())
          nesting[inlinee.index()] = {row_of(node, at), depth + 1};
      }
    });
  }

  Result<void> fill_lines() {
    Rows<int32_t, NameCode, uint32_t, uint32_t, uint64_t> rows(
        table_, {"node", "function", "line", "discriminator", "count"});
    return visit([&](Function function, Position at) {
      for (Node node : function.nodes()) {
        NameCode name = code_of(node.name());
        for (const Line &line : node.lines())
          rows.set(at.row++, row_of(node, at), name, line.location.line,
                   line.location.discriminator, line.count);
      }
    });
  }

  Result<void> fill_calls() {
    Rows<int32_t, NameCode, uint32_t, uint32_t, NameCode, uint64_t> rows(
        table_, {"node", "caller", "line", "discriminator", "callee", "count"});
    return visit([&](Function function, Position at) {
      for (Node node : function.nodes())
        for (const Target &target : node.targets())
          rows.set(at.row++, row_of(node, at), code_of(node.name()), target.location.line,
                   target.location.discriminator, code_of(target.name), target.count);
    });
  }

  Result<void> fill_frames() {
    Rows<int32_t, NameCode, uint32_t, uint32_t> rows(table_,
                                                     {"record", "caller", "line", "discriminator"});
    return visit([&](Function function, Position at) {
      for (const Frame &frame : function.callers())
        rows.set(at.row++, static_cast<int32_t>(at.record), code_of(frame.name),
                 frame.location.line, frame.location.discriminator);
    });
  }

  const Source &source_;
  TableKind kind_;
  TableOptions options_;
  std::vector<Position> positions_; ///< By function.
  std::vector<NameId> ids_;         ///< The table's, by the source's.
  ColumnTable table_;
};

} // namespace

Result<ColumnTable> make_table(const Source &source, TableKind kind, const TableOptions &options) {
  return TableMaker(source, kind, options).make();
}

} // namespace sprof
