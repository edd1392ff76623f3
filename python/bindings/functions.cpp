// sprof.Node and sprof.Function.
#include "module.h"

namespace sprof::python {
namespace {

py::list to_targets(const NodeHandle &self, std::span<const Target> targets) {
  return to_list(targets,
                 [&, type = value_class("Target"), &names = self.names()](const Target &target) {
                   return type(target.location.line, target.location.discriminator,
                               to_python(names[target.name]), target.count);
                 });
}

py::list to_nodes(const NodeHandle &self, NodeRange nodes) {
  return to_list(nodes, [&](Node node) { return NodeHandle{self.owner, node}; });
}

py::object key_of(const FunctionHandle &self) {
  return key_to_python(self.names(), self.node.name(), self.node.function().callers());
}

void bind_node(py::module_ &module) {
  py::class_<NodeHandle>(module, "Node", "A function's body, or one inlined copy of a callee.")
      .def_property_readonly(
          "name", [](const NodeHandle &self) { return to_python(self.names()[self.node.name()]); },
          "The symbol, or its GUID if the profile has only that.")
      .def_property_readonly(
          "site",
          [](const NodeHandle &self) {
            return value_class("Location")(self.node.site().line, self.node.site().discriminator);
          },
          "Where the parent inlined this node; (0, 0) for a function.")
      .def_property_readonly(
          "total", [](const NodeHandle &self) { return self.node.total(); },
          "The stored total, which includes inlinees and need not equal any sum.")
      .def_property_readonly(
          "checksum", [](const NodeHandle &self) { return self.node.checksum(); },
          "Of the control-flow graph, in a probe-based profile; 0 if there is none.")
      .def_property_readonly(
          "attributes", [](const NodeHandle &self) { return self.node.attributes(); },
          "Bits: 1 was inlined, 2 should be inlined, 4 is also in the function's own record.")
      .def_property_readonly(
          "lines",
          [](const NodeHandle &self) {
            return to_list(self.node.lines(), [type = value_class("Line")](const Line &line) {
              return type(line.location.line, line.location.discriminator, line.count);
            });
          },
          "The samples of its own body, by location.")
      .def_property_readonly(
          "calls", [](const NodeHandle &self) { return to_targets(self, self.node.targets()); },
          "The targets of the calls that were not inlined, by location.")
      .def_property_readonly(
          "vtables", [](const NodeHandle &self) { return to_targets(self, self.node.vtables()); },
          "The vtables that calls went through, by location.")
      .def_property_readonly(
          "inlinees", [](const NodeHandle &self) { return to_nodes(self, self.node.inlinees()); },
          "The copies that were inlined directly into it, by site.")
      .def(
          "walk", [](const NodeHandle &self) { return to_nodes(self, self.node.subtree()); },
          "This node and all below it, parents first.")
      .def("__repr__", [](const NodeHandle &self) {
        return py::str("<sprof.Node {!r} total={}>")
            .format(to_python(self.names()[self.node.name()]), self.node.total());
      });
}

} // namespace

void bind_functions(py::module_ &module) {
  bind_node(module);
  py::class_<FunctionHandle, NodeHandle>(
      module, "Function",
      "A top-level record, as compilers see it. It keeps its profile's data alive.")
      .def_property_readonly("key", key_of, "What its profile maps to it.")
      .def_property_readonly(
          "head", [](const FunctionHandle &self) { return self.node.function().head(); },
          "The samples of the entry into the function.")
      .def_property_readonly(
          "callers",
          [](const FunctionHandle &self) {
            return to_list(self.node.function().callers(), [&](const Frame &frame) {
              return value_class("Frame")(to_python(self.names()[frame.name]), frame.location.line,
                                          frame.location.discriminator);
            });
          },
          "The calling context, outermost first, without the function itself.")
      .def("__repr__", [](const FunctionHandle &self) {
        return py::str("<sprof.Function {!r} total={}>").format(key_of(self), self.node.total());
      });
}

} // namespace sprof::python
