// Each function is decoded once, and its rows are appended to columns that grow without a copy.
#include "sprof/columns.h"

#include "profile/counts.h"
#include "support/containers/pages.h"

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>
#include <utility>

namespace sprof {
namespace {

/// A value of a column of Column::Type::Name.
enum class NameCode : int32_t {};

constexpr int32_t kNoParent = -1;
constexpr size_t kMaxPositions = std::numeric_limits<int32_t>::max();
constexpr size_t kFirstCapacity = 1024;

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
  using Titles = std::array<std::string_view, sizeof...(T)>;

  Rows() { grow(); }

  void add(T... fields) {
    if (size_ == capacity_) [[unlikely]]
      grow();
    size_t row = size_++;
    size_t column = 0;
    ((reinterpret_cast<T *>(pages_[column++].data())[row] = fields), ...);
  }

  void move_to(ColumnTable &table, const Titles &titles) {
    constexpr Column::Type kTypes[] = {type_of<T>()...};
    table.rows = size_;
    for (size_t column = 0; column < titles.size(); column++) {
      auto pages = std::make_shared<Pages>(std::move(pages_[column]));
      table.columns.push_back({titles[column], kTypes[column], {pages, pages->data()}});
    }
  }

private:
  [[gnu::noinline]] void grow() {
    constexpr size_t kSizes[] = {sizeof(T)...};
    capacity_ = std::max(kFirstCapacity, 2 * capacity_);
    for (size_t column = 0; column < pages_.size(); column++) {
      pages_[column].grow(capacity_ * kSizes[column]);
      pages_[column].will_fill();
    }
  }

  std::array<Pages, sizeof...(T)> pages_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// Files have their names in this order, and seeing that costs far less than hashing them.
bool is_strictly_sorted(const Names &names) {
  Name previous;
  for (uint32_t id = 0; id < names.size(); id++) {
    Name name = names[NameId{id}];
    bool follows =
        name.has_text() == previous.has_text() && std::is_lt(compare_names(previous, name));
    if (id != 0 && !follows)
      return false;
    previous = name;
  }
  return true;
}

class TableMaker {
public:
  TableMaker(const Source &source, const TableOptions &options)
      : source_(source), options_(options) {}

  Result<ColumnTable> make(TableKind kind) && {
    SPROF_CHECK(source_.prepare(options_.threads));
    number_names();
    SPROF_CHECK(fill_table(kind));
    if (first_node_ > kMaxPositions || table_.names.size() > kMaxPositions)
      return Error{ErrorCode::LimitExceeded, "too many nodes or names for columns of 32 bits"};
    return std::move(table_);
  }

private:
  /// A file that LLVM merged from MD5 and named profiles may have a name twice.
  void number_names() {
    const Names &names = source_.names();
    bool are_distinct = is_strictly_sorted(names);
    if (!are_distinct)
      codes_ = NameTable().intern_all(names);
    for (uint32_t id = 0; id < names.size(); id++) {
      if (are_distinct)
        codes_.push_back(NameId{id});
      if (index_of(codes_[id]) == table_.names.size())
        table_.names.push_back(NameId{id});
    }
  }

  NameCode code_of(NameId id) const { return static_cast<NameCode>(codes_[index_of(id)]); }
  int32_t row_of(Node node) const { return static_cast<int32_t>(first_node_ + node.index()); }

  /// Makes the table of what `add(rows, function)` adds for each function or version.
  template <class... T, class Add> Result<void> fill(const Rows<T...>::Titles &titles, Add add) {
    Rows<T...> rows;
    FunctionVisitor visit = [&](Function function, FunctionIndex, unsigned) {
      add(rows, function);
      record_++;
      first_node_ += function.node_count();
      return Result<void>();
    };
    SPROF_CHECK(options_.all_versions ? for_each_version(source_, 1, visit)
                                      : for_each_function(source_, 1, visit));
    rows.move_to(table_, titles);
    return {};
  }

  Result<void> fill_table(TableKind kind) {
    switch (kind) {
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
    return fill<NameCode, uint64_t, uint64_t, uint64_t, uint64_t, uint32_t, uint32_t>(
        {"function", "head", "total", "samples", "checksum", "nodes", "callers"},
        [&](auto &rows, Function function) {
          rows.add(code_of(function.name()), function.head(), function.total(),
                   sum_of(function.all_lines()), function.root().checksum(), function.node_count(),
                   static_cast<uint32_t>(function.callers().size()));
        });
  }

  Result<void> fill_nodes() {
    struct Nesting {
      int32_t parent = kNoParent;
      uint32_t depth = 0;
    };
    std::vector<Nesting> nesting; // By node.
    return fill<int32_t, NameCode, int32_t, uint32_t, uint32_t, uint32_t, uint64_t, uint64_t,
                uint64_t, uint32_t>(
        {"record", "function", "parent", "depth", "line", "discriminator", "total", "samples",
         "checksum", "attributes"},
        [&](auto &rows, Function function) {
          nesting.assign(function.node_count(), {});
          for (Node node : function.nodes()) {
            auto [parent, depth] = nesting[node.index()];
            rows.add(static_cast<int32_t>(record_), code_of(node.name()), parent, depth,
                     node.site().line, node.site().discriminator, node.total(),
                     sum_of(node.lines()), node.checksum(), node.attributes());
            for (Node inlinee : node.inlinees())
              nesting[inlinee.index()] = {row_of(node), depth + 1};
          }
        });
  }

  Result<void> fill_lines() {
    return fill<int32_t, NameCode, uint32_t, uint32_t, uint64_t>(
        {"node", "function", "line", "discriminator", "count"}, [&](auto &rows, Function function) {
          for (Node node : function.nodes()) {
            int32_t row = row_of(node);
            NameCode name = code_of(node.name());
            for (const Line &line : node.lines())
              rows.add(row, name, line.location.line, line.location.discriminator, line.count);
          }
        });
  }

  Result<void> fill_calls() {
    return fill<int32_t, NameCode, uint32_t, uint32_t, NameCode, uint64_t>(
        {"node", "caller", "line", "discriminator", "callee", "count"},
        [&](auto &rows, Function function) {
          for (Node node : function.nodes())
            for (const Target &target : node.targets())
              rows.add(row_of(node), code_of(node.name()), target.location.line,
                       target.location.discriminator, code_of(target.name), target.count);
        });
  }

  Result<void> fill_frames() {
    return fill<int32_t, NameCode, uint32_t, uint32_t>(
        {"record", "caller", "line", "discriminator"}, [&](auto &rows, Function function) {
          for (const Frame &frame : function.callers())
            rows.add(static_cast<int32_t>(record_), code_of(frame.name), frame.location.line,
                     frame.location.discriminator);
        });
  }

  const Source &source_;
  TableOptions options_;
  std::vector<NameId> codes_; ///< Positions in ColumnTable::names, by the source's id.
  /// The rows of the function being visited, in the tables Functions and Nodes.
  size_t record_ = 0;
  size_t first_node_ = 0;
  ColumnTable table_;
};

} // namespace

Result<ColumnTable> make_table(const Source &source, TableKind kind, const TableOptions &options) {
  return TableMaker(source, options).make(kind);
}

} // namespace sprof
