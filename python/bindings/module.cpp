#include "module.h"

#include "sprof/sprof.h"

#include <cstddef>
#include <string>

namespace sprof::python {
namespace {

std::string name_of_class(py::handle object) {
  return py::str(py::type::handle_of(object).attr("__name__"));
}

/// pybind11 leaves two ways for plain Python to crash the process, which this turns into
/// TypeErrors.
void guard_class(const py::type &bound) {
  // An object that only __new__ has made holds no value. On its first use pybind11 would get raw
  // memory from this hook, and take that for the value.
  auto *info = py::detail::get_type_info(reinterpret_cast<PyTypeObject *>(bound.ptr()));
  info->operator_new = [](size_t) -> void * {
    throw py::type_error("the object is not initialised: __new__ made it, and no __init__ has run");
  };
  // Protocols 0 and 1 of pickle would instantiate pybind11's own base class, which aborts.
  bound.attr("__reduce__") = py::cpp_function(
      [](py::handle self) {
        throw py::type_error("cannot pickle '" + name_of_class(self) + "' object");
      },
      py::name("__reduce__"), py::is_method(bound));
}

} // namespace
} // namespace sprof::python

PYBIND11_MODULE(_core, module) {
  using namespace sprof::python;
  module.doc() = "The library's calls. Use them through the package sprof.";
  module.attr("__version__") = sprof_version();

  bind_functions(module);
  ProfileClass profile(module, "Profile", R"(A read-only mapping from keys to functions.

A key is a name or, for a function with a calling context, text such as "main:3 @ parse". An edit
gives a new profile and leaves this one as it is. Any thread may use a profile.)");
  bind_reading(module, profile);
  bind_columns(module, profile);
  bind_reports(module, profile);
  bind_edits(profile);
  bind_release_edits(profile);
  bind_writing(profile);
  bind_building(module);
  bind_merging(module);
  bind_matching(module);
  bind_bisecting(module);
  bind_generating(module);

  for (auto [name, member] : py::dict(module.attr("__dict__")))
    if (py::isinstance(member, py::type::handle_of(profile)))
      guard_class(py::reinterpret_borrow<py::type>(member));
}
