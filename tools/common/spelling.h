// How the tools take names from the command line, and put them in reports.
#pragma once

#include "common/json.h"
#include "common/tool.h"
#include "sprof/transform.h"

#include <string>
#include <vector>

namespace sprof::tool {

/// The names in the files of --names-from.
Result<NameTable> read_known_names(const cl::list<std::string> &paths);

/// Says that `query` is not among `names`, which must be prepared, and what is near it.
std::string no_such_name(const Names &names, const std::string &query);

/// Spells one profile's names for a report.
class Speller {
public:
  Speller(const Names &names, bool demangled) : names_(names), demangled_(demangled) {}

  /// For people, so without the template arguments of a very long name.
  std::string operator()(NameId id) const;
  /// Such as "parse(char*):3.1".
  std::string place(NameId function, Location location) const;
  /// Such as "main:3 @ parse(char*)".
  std::string key(NameId name, std::span<const Frame> callers) const;

  /// Writes the member `member` with the symbol or decimal GUID, and, if demangling changes it,
  /// the member `member`_demangled.
  void write(Json &json, const std::string &member, NameId id) const;
  /// Writes the members "name" and, if there are callers, "context".
  void write_key(Json &json, NameId name, std::span<const Frame> callers) const;

private:
  std::string in_full(NameId id) const;

  const Names &names_;
  bool demangled_;
};

/// Writes the members "line" and "discriminator".
void write_location(Json &json, Location location);

/// The first `top` of `items`, or all of them if they are fewer.
template <class T> std::span<const T> first_of(const std::vector<T> &items, size_t top) {
  return std::span(items).first(std::min(top, items.size()));
}

/// A line that accounts for the rows that a table leaves out, or nothing.
std::string more_rows(size_t shown, size_t all);

} // namespace sprof::tool
