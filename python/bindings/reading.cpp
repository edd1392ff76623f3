// sprof.open(), sprof.Reader, and a profile as a mapping.
#include "module.h"
#include "sprof/search.h"

namespace sprof::python {
namespace {

std::optional<FunctionIndex> find(const ProfileHandle &self, py::handle key) {
  std::optional<OwnedName> name = OwnedName::from(key);
  return name ? self.use([&](const Source &) { return self.find(name->view()); }) : std::nullopt;
}

py::object get(const ProfileHandle &self, py::handle key, py::object fallback) {
  std::optional<FunctionIndex> index = find(self, key);
  if (!index)
    return fallback;
  auto owner = std::make_shared<NodeHandle::Owner>(NodeHandle::Owner{self, *index});
  Function function =
      self.use([&](const Source &source) { return source.read(*index, owner->scratch); });
  return py::cast(FunctionHandle{{std::move(owner), function.root()}});
}

py::object get_item(const ProfileHandle &self, py::handle key) {
  py::object function = get(self, key, py::none());
  if (!function.is_none())
    return function;
  PyErr_SetObject(PyExc_KeyError, py::make_tuple(key).ptr());
  throw py::error_already_set();
}

py::iterator iterate(const ProfileHandle &self) {
  return py::iter(to_list(self.use([&](const Source &) { return self.keys(); }), to_python));
}

py::list search(const ProfileHandle &self, const py::str &query) {
  auto find_names = [&, text = to_text(query)](const Source &source) -> Result<std::vector<Name>> {
    SPROF_CHECK(source.prepare(self.threads()));
    std::vector<Name> names;
    for (NameId id : search_names(source.names(), text))
      names.push_back(source.names()[id]);
    return names;
  };
  return to_list(self.use(find_names), to_python);
}

py::object traits_of(const ProfileHandle &self) {
  const Traits &traits = self.traits();
  return value_class("Traits")(
      "context_sensitive"_a = traits.context_sensitive, "probe_based"_a = traits.probe_based,
      "pre_inlined"_a = traits.pre_inlined, "flow_sensitive"_a = traits.flow_sensitive,
      "partial"_a = traits.partial, "md5_names"_a = traits.md5_names);
}

void bind_mapping(ProfileClass &profile) {
  profile.def("__len__", &ProfileHandle::function_count)
      .def("__getitem__", get_item)
      .def("__iter__", iterate)
      .def("__contains__",
           [](const ProfileHandle &self, py::handle key) { return find(self, key).has_value(); })
      .def("get", get, "key"_a, "default"_a = py::none(),
           "The function with this key, or else `default`.")
      .def("__repr__", [](const ProfileHandle &self) {
        return py::str("<sprof.Profile of {} functions>").format(self.function_count());
      });
  py::object mapping = py::module_::import("collections.abc").attr("Mapping");
  for (const char *method : {"keys", "values", "items"})
    profile.attr(method) = mapping.attr(method);
  mapping.attr("register")(profile);
}

void bind_reader(py::module_ &module) {
  py::class_<ReaderHandle, ProfileHandle>(module, "Reader", "A profile that open() gave.")
      .def_property_readonly(
          "format",
          [](const ReaderHandle &self) { return word_for(self.reader().format(), kFormats); },
          "The format of the file.")
      .def_property_readonly(
          "records_decoded",
          [](const ReaderHandle &self) { return self.reader().records_decoded(); },
          "How many records have been decoded since it was opened.")
      .def_property_readonly(
          "skipped",
          [](const ReaderHandle &self) { return to_list(self.reader().skipped(), to_str); },
          "Sentences about what the file holds and sprof has passed over.")
      .def(
          "check",
          [](const ReaderHandle &self) {
            self.use([&](const Source &) { return self.reader().check(self.threads()); });
          },
          "Decodes and verifies all of the file, and raises Error if any of it is damaged.");
}

} // namespace

void bind_reading(py::module_ &module, ProfileClass &profile) {
  bind_mapping(profile);
  bind_reader(module);
  profile.def_property_readonly("traits", traits_of, "What holds for the whole profile.")
      .def(
          "symbols",
          [](const ProfileHandle &self) {
            return to_list(self.use([](const Source &source) { return source.symbols(); }),
                           to_python);
          },
          "The symbol list: the functions of the profiled binary, sampled or not.")
      .def("search", search, "query"_a,
           R"(The names that `query` spells: as a symbol, or else demangled, such as "ns::f".)");

  module.def(
      "open",
      [](py::handle file, unsigned threads, const LimitsByName &limits, bool copy,
         const py::str &name) {
        return ReaderHandle::open(file, to_settings(threads, limits), copy, to_text(name));
      },
      "file"_a, py::kw_only(), "threads"_a = 1, "limits"_a = py::none(), "copy"_a = false,
      "name"_a = "",
      R"(Opens a profile in any format, from a path or from bytes, which errors call `name`.

Extended binary is mapped, and each function is decoded when it is asked for. If the file may be
overwritten in place, `copy` reads it into memory. `threads`, and `limits` such as
{"max_inline_depth": 5000}, apply to all work on the profile and on what is made from it.)");
  module.def(
      "demangle", [](const py::str &name) { return to_str(demangle(to_text(name))); }, "name"_a,
      "The source spelling of a C++ or Rust symbol, or `name` itself if it is neither.");
  module.def(
      "guid", [](const py::str &name) { return static_cast<uint64_t>(guid_of(to_text(name))); },
      "name"_a, "The number that stands for `name` in an MD5 profile.");
}

} // namespace sprof::python
