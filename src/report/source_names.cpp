#include "report/source_names.h"

#include "names/name_tree.h"
#include "names/symbol_parts.h"
#include "support/for_each_index.h"

#include <string>

namespace sprof {

bool is_mangled(Name name) {
  std::string_view text = name.text();
  return text.starts_with("_Z") || text.starts_with("_R") || text.starts_with('?');
}

bool is_source_spelling(Name name) {
  return !is_mangled(name) && name.text().find_first_of("<{~=") != std::string_view::npos;
}

BareNames::BareNames(const Program &program, unsigned threads) {
  struct Bare {
    std::string name;
    Language language = Language::Unknown;
  };
  std::vector<Bare> all(program.functions.size());
  for_each_index(all.size(), threads, [&](size_t i) {
    SymbolParts parts = split_symbol(program.names[program.functions[i].name].text());
    if (parts.mangling != Mangling::Plain)
      all[i] = {base_name_of(parts.demangled),
                is_cxx(parts.mangling) ? Language::Cxx : Language::Rust};
  });
  for (const Bare &bare : all)
    if (!bare.name.empty() && index_of(names_.intern(bare.name)) == languages_.size())
      languages_.push_back(bare.language);
}

std::optional<Language> BareNames::find(Name name) const {
  std::optional<NameId> id = names_.find(name);
  if (!id && name.has_text() && !is_mangled(name))
    id = names_.find(base_name_of(name.text()));
  return id ? std::optional(languages_[index_of(*id)]) : std::nullopt;
}

} // namespace sprof
