#include "program/respell.h"

#include "names/name_list.h"

#include <utility>

namespace sprof {

void move_to_names(Program &program, NameTable &names, const Respelling &respell) {
  NameList respelt;
  for (uint32_t id = 0; id < program.names.size(); id++)
    respelt.add(respell(program.names[NameId{id}]));
  std::vector<NameId> ids = names.intern_all(respelt);
  auto translate = [&](NameId &id) { id = ids[index_of(id)]; };
  for (ProgramFunction &function : program.functions) {
    translate(function.name);
    for (Call &call : function.calls)
      if (call.callee)
        translate(*call.callee);
  }
  for (std::vector<NameId> *list : {&program.elsewhere, &program.address_taken})
    for (NameId &name : *list)
      translate(name);
  for (Alias &alias : program.aliases) {
    translate(alias.name);
    translate(alias.function);
  }
}

void respell_names(Program &program, const Respelling &respell) {
  NameTable names;
  move_to_names(program, names, respell);
  program.names = std::move(names);
}

} // namespace sprof
