// Tables as NumPy arrays. They go through the buffer protocol, so the module is not tied to the
// binary interface of one NumPy release.
#include "sprof/columns.h"

#include "module.h"

namespace sprof::python {
namespace {

/// The memory that an array is a view of.
struct ColumnBuffer {
  Column column;
  size_t rows;

  template <class T> py::buffer_info as() const {
    return {static_cast<T *>(column.values.get()), static_cast<py::ssize_t>(rows)};
  }

  py::buffer_info info() const {
    if (column.type == Column::Type::Uint64)
      return as<uint64_t>();
    return column.type == Column::Type::Uint32 ? as<uint32_t>() : as<int32_t>();
  }
};

/// A table's names. Making a str of each takes longer than making the table, so that waits.
struct TableNames {
  ProfileHandle profile;
  std::vector<NameId> ids;

  py::object get(size_t code) const {
    return to_python(value_of(profile.source())->names()[ids.at(code)]);
  }

  py::list all() const {
    const Names &names = value_of(profile.source())->names();
    return to_list(ids, [&](NameId id) { return to_python(names[id]); });
  }
};

py::object to_table(const ProfileHandle &profile, ColumnTable table) {
  py::dict buffers;
  py::list name_columns;
  for (const Column &column : table.columns) {
    buffers[to_str(column.name)] = ColumnBuffer{column, table.rows};
    if (column.type == Column::Type::Name)
      name_columns.append(to_str(column.name));
  }
  TableNames names{profile, std::move(table.names)};
  return py::module_::import("sprof._table").attr("Table")(buffers, std::move(names), name_columns);
}

void bind_table(ProfileClass &profile, const char *method, TableKind kind, const char *doc) {
  auto make = [kind](const ProfileHandle &self, bool all_versions) {
    return to_table(self, self.use([&](const Source &source) {
      return make_table(source, kind, {.all_versions = all_versions, .threads = self.threads()});
    }));
  };
  profile.def(method, make, py::kw_only(), "all_versions"_a = false, doc);
}

} // namespace

void bind_columns(py::module_ &module, ProfileClass &profile) {
  // An exception cannot leave pybind11's buffer protocol, so no empty object may reach it.
  py::custom_type_setup without_new(
      [](PyHeapTypeObject *type) { type->ht_type.tp_flags |= Py_TPFLAGS_DISALLOW_INSTANTIATION; });
  py::class_<ColumnBuffer>(module, "_ColumnBuffer", py::buffer_protocol(), without_new)
      .def_buffer(&ColumnBuffer::info);
  py::class_<TableNames>(module, "_TableNames")
      .def("get", &TableNames::get, "code"_a)
      .def("all", &TableNames::all);
  bind_table(profile, "functions", TableKind::Functions,
             R"(A row for each record: function, head, total, samples, checksum, nodes, callers.

With `all_versions`, here and in the other tables, hidden versions have rows too.)");
  bind_table(profile, "nodes", TableKind::Nodes,
             R"(A row for each body, inlined or not.

The columns are record, function, parent, depth, line, discriminator, total, samples, checksum and
attributes. `record` is a row of functions(), and `parent` is a row of this table, or -1.)");
  bind_table(profile, "lines", TableKind::Lines,
             "A row for each location: node, function, line, discriminator, count.");
  bind_table(profile, "calls", TableKind::Calls,
             "A row for each call target: node, caller, line, discriminator, callee, count.");
  bind_table(profile, "frames", TableKind::Frames,
             "A row for each caller in a calling context: record, caller, line, discriminator.");
}

} // namespace sprof::python
