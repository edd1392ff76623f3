#include "convert.h"

#include <limits>

namespace sprof::python {
namespace {

constexpr const char *kLosslessErrors = "surrogateescape";

const Words<ErrorCode> kErrorCodes = {{"io", ErrorCode::Io},
                                      {"unknown_format", ErrorCode::UnknownFormat},
                                      {"unsupported", ErrorCode::Unsupported},
                                      {"truncated", ErrorCode::Truncated},
                                      {"malformed", ErrorCode::Malformed},
                                      {"limit_exceeded", ErrorCode::LimitExceeded},
                                      {"incompatible", ErrorCode::Incompatible},
                                      {"invalid_argument", ErrorCode::InvalidArgument}};

py::object error_class(const char *name) { return py::module_::import("sprof._errors").attr(name); }
py::object fraction_class() { return py::module_::import("fractions").attr("Fraction"); }

const char *class_name_for(ErrorCode code) {
  if (code == ErrorCode::Io)
    return "FileError";
  return code == ErrorCode::InvalidArgument ? "ArgumentError" : "Error";
}

template <class Object> Object take_new_reference(PyObject *object) {
  if (object == nullptr)
    throw py::error_already_set();
  return py::reinterpret_steal<Object>(object);
}

/// Of an int, or of an integer of NumPy's. Empty for anything else, or if it does not fit.
std::optional<uint64_t> to_uint64(py::handle number) {
  if (PyIndex_Check(number.ptr()) == 0)
    return std::nullopt;
  auto value = take_new_reference<py::int_>(PyNumber_Index(number.ptr()));
  if (value < py::int_(0) || value > py::int_(std::numeric_limits<uint64_t>::max()))
    return std::nullopt;
  return value.cast<uint64_t>();
}

bool is_path(py::handle object) {
  return py::isinstance<py::str>(object) || py::hasattr(object, "__fspath__");
}

} // namespace

void raise(const Error &error) {
  py::object type = error_class(class_name_for(error.code));
  py::object exception = type(to_str(error.message()));
  exception.attr("code") = word_for(error.code, kErrorCodes);
  exception.attr("what") = to_str(error.what);
  if (!error.file.empty())
    exception.attr("file") = to_str(error.file);
  if (!error.section.empty())
    exception.attr("section") = to_str(error.section);
  exception.attr("offset") = error.offset;
  if (error.line != 0)
    exception.attr("line") = error.line;
  if (error.column != 0)
    exception.attr("column") = error.column;
  PyErr_SetObject(type.ptr(), exception.ptr());
  throw py::error_already_set();
}

void raise_invalid_argument(std::string what) {
  raise(Error{ErrorCode::InvalidArgument, std::move(what)});
}

void warn(const std::string &sentence) {
  py::module_::import("warnings")
      .attr("warn")(to_str(printable(sentence)), error_class("ProfileWarning"));
}

void warn_of_each(const std::vector<std::string> &sentences) {
  for (const std::string &sentence : sentences)
    warn(sentence);
}

py::object value_class(const char *name) { return py::module_::import("sprof._values").attr(name); }

py::str to_str(std::string_view text) {
  return take_new_reference<py::str>(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), kLosslessErrors));
}

std::string to_text(py::handle text) {
  if (!py::isinstance<py::str>(text))
    throw py::type_error("expected a str, not " + std::string(py::repr(text)));
  return take_new_reference<py::bytes>(
      PyUnicode_AsEncodedString(text.ptr(), "utf-8", kLosslessErrors));
}

py::object to_python(Name name) {
  if (name.has_text())
    return to_str(name.text());
  return py::int_(static_cast<uint64_t>(name.guid()));
}

std::optional<OwnedName> OwnedName::from(py::handle name) {
  OwnedName owned;
  if (py::isinstance<py::str>(name))
    owned.text_ = to_text(name);
  else if (std::optional<uint64_t> guid = to_uint64(name))
    owned.guid_ = Guid{*guid};
  else
    return std::nullopt;
  return owned;
}

OwnedName OwnedName::require(py::handle name) {
  std::optional<OwnedName> owned = from(name);
  if (!owned)
    throw py::type_error("a name is a str or an int of 64 bits, not " +
                         std::string(py::repr(name)));
  return *std::move(owned);
}

py::iterable iterable_of(py::handle items) {
  if (is_path(items) || py::isinstance<py::bytes>(items))
    return py::make_tuple(items);
  return py::reinterpret_borrow<py::object>(items);
}

NameTable to_name_table(py::handle names) {
  NameTable table;
  for (py::handle name : iterable_of(names))
    table.intern(OwnedName::require(name).view());
  return table;
}

std::vector<std::string> to_texts(py::handle names) {
  std::vector<std::string> texts;
  for (py::handle name : iterable_of(names))
    texts.push_back(OwnedName::require(name).view().str());
  return texts;
}

std::filesystem::path to_path(py::handle path) {
  PyObject *bytes = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), static_cast<void *>(&bytes)) == 0)
    throw py::error_already_set();
  return std::string(take_new_reference<py::bytes>(bytes));
}

std::vector<std::filesystem::path> to_paths(py::handle paths) {
  std::vector<std::filesystem::path> converted;
  for (py::handle path : iterable_of(paths))
    converted.push_back(to_path(path));
  return converted;
}

Weight to_weight(py::handle weight) {
  py::object fraction = fraction_class()(py::str(weight));
  uint64_t numerator = to_uint64(fraction.attr("numerator")).value_or(0);
  uint64_t denominator = to_uint64(fraction.attr("denominator")).value_or(0);
  if (numerator == 0 || denominator == 0)
    raise_invalid_argument("a weight is above 0, and a ratio of two numbers of 64 bits; " +
                           std::string(py::str(weight)) + " is not");
  return {numerator, denominator};
}

py::object to_fraction(Weight weight) {
  return fraction_class()(weight.numerator, weight.denominator);
}

RenameList to_renames(py::handle renames) {
  if (is_path(renames))
    return without_gil([path = to_path(renames)] { return read_renames(path); });
  RenameList list;
  for (auto [old_name, new_name] : py::dict(py::reinterpret_borrow<py::object>(renames)))
    list.renames.push_back(
        {OwnedName::require(old_name).view().str(), OwnedName::require(new_name).view().str()});
  return list;
}

} // namespace sprof::python
