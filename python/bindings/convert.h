// How values, errors and warnings cross between the library and Python.
#pragma once

#include "sprof/function.h"
#include "sprof/merge.h"
#include "sprof/names.h"
#include "sprof/renames.h"
#include "sprof/result.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace sprof::python {

namespace py = pybind11;
using namespace pybind11::literals;

/// Raises sprof.Error. The GIL must be held.
[[noreturn]] void raise(const Error &error);
[[noreturn]] void raise_invalid_argument(std::string what);
/// Issues a sprof.ProfileWarning, which Python may turn into an exception.
void warn(const std::string &sentence);
void warn_of_each(const std::vector<std::string> &sentences);

inline void value_of(const Result<void> &result) {
  if (!result)
    raise(result.error());
}

template <class T>
  requires(!std::is_void_v<T>)
T value_of(Result<T> result) {
  if (!result)
    raise(result.error());
  return *std::move(result);
}

/// `work` must not touch a Python object.
template <class Work> auto call_without_gil(const Work &work) {
  py::gil_scoped_release released;
  return work();
}

/// Gives the value of the Result that `work` returns, or raises its error.
template <class Work> auto without_gil(const Work &work) {
  return value_of(call_without_gil(work));
}

/// A class of the module sprof._values.
py::object value_class(const char *name);

/// A byte that is not UTF-8 becomes a lone surrogate, as in a file name, and to_text() undoes that.
py::str to_str(std::string_view text);
std::string to_text(py::handle text);
/// A str, or an int if only the GUID is known.
py::object to_python(Name name);

/// A list of `convert(item)`.
template <class Items, class Convert> py::list to_list(const Items &items, const Convert &convert) {
  py::list list;
  for (const auto &item : items)
    list.append(convert(item));
  return list;
}

/// A name that was given as a str, or as an int for its GUID.
class OwnedName {
public:
  /// Empty if `name` is neither.
  static std::optional<OwnedName> from(py::handle name);
  /// Raises TypeError instead.
  static OwnedName require(py::handle name);

  Name view() const { return guid_ ? Name(*guid_) : Name(text_); }

private:
  std::string text_;
  std::optional<Guid> guid_;
};

/// `items` as an iterable. A str, bytes or path is one item, and not a run of characters.
py::iterable iterable_of(py::handle items);
NameTable to_name_table(py::handle names);
/// As Name::str() spells them.
std::vector<std::string> to_texts(py::handle names);
std::filesystem::path to_path(py::handle path);
std::vector<std::filesystem::path> to_paths(py::handle paths);

/// From a number or a str. A float counts as the decimal that it prints as.
Weight to_weight(py::handle weight);
py::object to_fraction(Weight weight);

/// From a mapping of old names to new ones, or from the path of a renames file.
RenameList to_renames(py::handle renames);

/// The words that stand for the values of an enumeration.
template <class Value> using Words = std::initializer_list<std::pair<std::string_view, Value>>;

template <class Value>
Value value_named(std::string_view word, Words<Value> words, const std::string &parameter) {
  std::string known;
  for (const auto &[name, value] : words) {
    if (name == word)
      return value;
    known += (known.empty() ? "" : ", ") + std::string(name);
  }
  raise_invalid_argument(parameter + " is one of " + known + ", not '" + std::string(word) + "'");
}

template <class Value> std::string_view word_for(Value value, Words<Value> words) {
  return std::ranges::find(words, value, &std::pair<std::string_view, Value>::second)->first;
}

} // namespace sprof::python
