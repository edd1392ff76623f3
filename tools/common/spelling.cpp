#include "common/spelling.h"

#include "common/limits.h"
#include "common/table.h"
#include "sprof/search.h"

namespace sprof::tool {

Result<NameTable> read_known_names(const cl::list<std::string> &paths) {
  NameTable names;
  for (const std::string &path : paths)
    SPROF_CHECK(collect_names(path, names, limits().read));
  if (!paths.empty() && names.size() == 0)
    warn("--names-from found no names");
  return names;
}

std::string no_such_name(const Names &names, const std::string &query) {
  std::string message = "the profile has no function '" + query + "'";
  std::vector<NameId> near = suggest_names(names, query, 3);
  for (NameId id : near)
    message += (id == near.front() ? "; did you mean '" : " or '") + Speller(names, true)(id) + "'";
  return near.empty() ? message : message + "?";
}

std::string Speller::operator()(NameId id) const {
  constexpr size_t kWidest = 120;
  return demangled_ ? abbreviate(in_full(id), kWidest) : in_full(id);
}

std::string Speller::in_full(NameId id) const {
  Name name = names_[id];
  return printable(demangled_ && name.has_text() ? demangle(name.text()) : name.str());
}

std::string Speller::place(NameId function, Location location) const {
  return (*this)(function) + ":" + location_text(location);
}

std::string Speller::key(NameId name, std::span<const Frame> callers) const {
  std::string text;
  for (const Frame &frame : callers)
    text += place(frame.name, frame.location) + " @ ";
  return text + (*this)(name);
}

void Speller::write(Json &json, const std::string &member, NameId id) const {
  std::string symbol = printable(names_[id].str());
  json.attribute(member, symbol);
  if (std::string spelled = in_full(id); spelled != symbol)
    json.attribute(member + "_demangled", spelled);
}

void Speller::write_key(Json &json, NameId name, std::span<const Frame> callers) const {
  write(json, "name", name);
  if (!callers.empty())
    json_list(json, "context", callers, [&](const Frame &frame) {
      write(json, "name", frame.name);
      write_location(json, frame.location);
    });
}

void write_location(Json &json, Location location) {
  json.attribute("line", location.line);
  json.attribute("discriminator", location.discriminator);
}

std::string more_rows(size_t shown, size_t all) {
  return shown == all ? "" : "  and " + grouped(all - shown) + " more (--top 0 shows all)\n";
}

} // namespace sprof::tool
